/** The session store's SQL and file formats. */
@NullMarked
package dev.walguard.sqlite.session;

import org.jspecify.annotations.NullMarked;
