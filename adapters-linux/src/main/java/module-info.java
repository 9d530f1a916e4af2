/** walguard's adapters for Linux. None of them is public. */
@SuppressWarnings("module") // The module dev.walguard is built after this one.
module dev.walguard.linux {
  requires dev.walguard.ports;
  requires com.sun.jna;
  requires static org.jspecify;

  exports dev.walguard.linux to
      dev.walguard;
}
