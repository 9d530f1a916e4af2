package dev.walguard.internal;

import com.google.inject.AbstractModule;
import dev.walguard.darwin.UnlistedDescriptors;
import dev.walguard.ports.Descriptors;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Mounts;
import dev.walguard.ports.OpenFiles;
import dev.walguard.sqlite.files.PortableFiles;
import java.util.Optional;

/** For macOS and other systems where databases can be read and examined, but not protected. */
final class UnprotectedModule extends AbstractModule {
  private final UnlistedDescriptors descriptors;

  UnprotectedModule(UnlistedDescriptors descriptors) {
    this.descriptors = descriptors;
  }

  @Override
  protected void configure() {
    com.google.inject.Provider<FileLookup> lookup = getProvider(FileLookup.class);
    bind(Descriptors.class).toInstance(descriptors);
    bind(OpenFiles.class)
        .toProvider(() -> new PortableFiles(lookup.get(), Optional.of(descriptors.reason())));
    bind(Mounts.class).toInstance(path -> Optional.empty());
  }
}
