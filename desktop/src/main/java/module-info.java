/** An example: a Swing client of walguard's session store. */
module dev.walguard.desktop {
  requires dev.walguard;
  requires java.desktop;
  requires com.formdev.flatlaf;
  requires static org.jspecify;
}
