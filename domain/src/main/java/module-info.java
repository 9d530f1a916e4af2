/** Every decision that walguard makes. None of it is public. */
@SuppressWarnings("module") // The module dev.walguard is built after this one.
module dev.walguard.domain {
  requires dev.walguard.ports;
  requires static org.jspecify;

  exports dev.walguard.domain to
      dev.walguard;
  exports dev.walguard.domain.backup to
      dev.walguard;
  exports dev.walguard.domain.capture to
      dev.walguard;
  exports dev.walguard.domain.catalog to
      dev.walguard;
  exports dev.walguard.domain.check to
      dev.walguard;
  exports dev.walguard.domain.classify to
      dev.walguard;
  exports dev.walguard.domain.doctor to
      dev.walguard;
  exports dev.walguard.domain.event to
      dev.walguard;
  exports dev.walguard.domain.follow to
      dev.walguard;
  exports dev.walguard.domain.generation to
      dev.walguard;
  exports dev.walguard.domain.guard to
      dev.walguard;
  exports dev.walguard.domain.history to
      dev.walguard;
  exports dev.walguard.domain.recording to
      dev.walguard;
  exports dev.walguard.domain.rot to
      dev.walguard;
  exports dev.walguard.domain.changes to
      dev.walguard;
  exports dev.walguard.domain.upkeep to
      dev.walguard;
  exports dev.walguard.domain.install to
      dev.walguard;
  exports dev.walguard.domain.job to
      dev.walguard;
  exports dev.walguard.domain.ladder to
      dev.walguard;
  exports dev.walguard.domain.merge to
      dev.walguard;
  exports dev.walguard.domain.refusal to
      dev.walguard;
  exports dev.walguard.domain.repair to
      dev.walguard;
  exports dev.walguard.domain.rescue to
      dev.walguard;
  exports dev.walguard.domain.retired to
      dev.walguard;
  exports dev.walguard.domain.salvage to
      dev.walguard;
  exports dev.walguard.domain.session to
      dev.walguard;
  exports dev.walguard.domain.snapshot to
      dev.walguard;
  exports dev.walguard.domain.usecase to
      dev.walguard;
  exports dev.walguard.domain.watch to
      dev.walguard;
}
