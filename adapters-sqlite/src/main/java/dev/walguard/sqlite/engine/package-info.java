/** The adapters that run SQL through sqlite-jdbc, and the tokenizer that classifies statements. */
@NullMarked
package dev.walguard.sqlite.engine;

import org.jspecify.annotations.NullMarked;
