/** A database file as pages, cells and values. */
@NullMarked
package dev.walguard.ports.pages;

import org.jspecify.annotations.NullMarked;
