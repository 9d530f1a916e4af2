/** walguard's adapters for Windows. None of them is public. */
@SuppressWarnings("module") // The module dev.walguard is built after this one.
module dev.walguard.windows {
  requires dev.walguard.ports;
  requires com.sun.jna;
  requires static org.jspecify;

  exports dev.walguard.windows to
      dev.walguard;
}
