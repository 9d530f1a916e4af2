/** walguard's adapters for macOS. None of them is public. */
@SuppressWarnings("module") // The module dev.walguard is built after this one.
module dev.walguard.darwin {
  requires dev.walguard.ports;
  requires com.sun.jna;
  requires static org.jspecify;

  exports dev.walguard.darwin to
      dev.walguard;
}
