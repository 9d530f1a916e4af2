/** The values of walguard's API, and the ports that an application may replace. */
module dev.walguard.ports {
  requires static org.jspecify;
  requires static org.immutables.value.annotations;

  exports dev.walguard.model;
  exports dev.walguard.model.sessions;
  exports dev.walguard.ports.engine;
  exports dev.walguard.ports.format;
  exports dev.walguard.ports.fs;
  exports dev.walguard.ports.history;
  exports dev.walguard.ports.process;
  exports dev.walguard.ports.runtime;
  exports dev.walguard.ports.sessions;
  exports dev.walguard.ports.store;
}
