/** What the domain's parts share. */
@NullMarked
package dev.walguard.domain;

import org.jspecify.annotations.NullMarked;
