/**
 * Tells which files make up a database's generation, who holds them, and whether a WAL belongs on a
 * main file. It also has the locks and the checks of rights and space that the higher layers share.
 */
@NullMarked
package dev.walguard.domain.generation;

import org.jspecify.annotations.NullMarked;
