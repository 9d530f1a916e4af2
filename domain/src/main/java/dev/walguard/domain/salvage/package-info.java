/** What is in a damaged file: what its header was, whose each page is, and which rows are gone. */
@NullMarked
package dev.walguard.domain.salvage;

import org.jspecify.annotations.NullMarked;
