package dev.walguard.domain;

import dev.walguard.ports.ScratchSpace;
import dev.walguard.ports.Watch;

/** Where one job works on copies, and who follows it. */
public record Workspace(Tools tools, ScratchSpace.Scratch scratch, Watch watch) {}
