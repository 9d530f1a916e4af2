package dev.walguard.domain.snapshot;

import dev.walguard.domain.Tools;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.ScratchSpace;

/**
 * The temporary folder in which one job works on copies, with its tools and its progress callback.
 */
public record Workspace(Tools tools, ScratchSpace.Scratch scratch, Progress progress) {}
