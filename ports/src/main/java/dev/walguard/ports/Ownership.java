package dev.walguard.ports;

/** A file's numeric owner and group, and its permission bits. */
public record Ownership(int user, int group, int mode) {}
