package dev.walguard.domain.snapshot;

import dev.walguard.domain.Tools;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.ScratchSpace;

/** Where one job works on copies, and who follows it. */
public record Workspace(Tools tools, ScratchSpace.Scratch scratch, Progress progress) {}
