package dev.walguard.domain;

import dev.walguard.ports.Scratches;
import dev.walguard.ports.Watch;

/** Where one job works on copies, and who follows it. */
public record Bench(Tools tools, Scratches.Scratch scratch, Watch watch) {}
