package dev.walguard.torture;

/** The programs that use a story's database. Each runs in a process of its own. */
enum Role {
  APPLICATION,
  SECOND_PROGRAM
}
