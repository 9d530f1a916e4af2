package dev.walguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import dev.walguard.ports.fs.FileFacts;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(60)
class DirectMappingTest {
  @TempDir Path folder;

  @Test
  void theMethodsStayBoundWhileTheyAreInUseAndAreBoundAgainAfterAPause()
      throws InterruptedException {
    LibC.load();
    DirectMapping.acquire();
    awaitCleaner();
    assertThat(Native.registered(LibC.Natives.class)).isTrue();

    DirectMapping.release();
    awaitCleaner();
    assertThat(Native.registered(LibC.Natives.class)).isFalse();
    assertThat(Native.registered(Statx.Natives.class)).isFalse();

    assertThat(Statx.of(LibC.name(folder)).facts().map(FileFacts::kind))
        .contains(FileFacts.Kind.FOLDER);
  }

  @Test
  void anApplicationsClassLoaderIsCollectedWhenItsContainerProvidesJna() throws Exception {
    // The container uses JNA too, so JNA's own thread is not started by the application.
    try (NativeLibrary ofContainer = NativeLibrary.getInstance("c", Map.of("owner", "container"))) {
      WeakReference<ClassLoader> application = loadNativeCodeInNewLoader();
      awaitCleaner();
      for (int i = 0; i < 20 && application.get() != null; i++) {
        System.gc();
      }

      assertThat(application.get()).as("while %s is open", ofContainer).isNull();
    }
  }

  private static WeakReference<ClassLoader> loadNativeCodeInNewLoader() throws Exception {
    ClassLoader container =
        new ClassLoader(DirectMappingTest.class.getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("dev.walguard.linux.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL classes = NativeFiles.class.getProtectionDomain().getCodeSource().getLocation();
    URLClassLoader application = new URLClassLoader(new URL[] {classes}, container);
    application.loadClass(NativeFiles.class.getName()).getMethod("load").invoke(null);
    return new WeakReference<>(application);
  }

  private static void awaitCleaner() throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("walguard-native")) {
        thread.join();
      }
    }
  }
}
