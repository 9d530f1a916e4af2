/**
 * Teaches the tools that choose a driver or a dialect by the URL about walguard's URLs. A tool
 * finds its plugin by itself, and no plugin needs anything if its tool is absent.
 */
@NullMarked
package dev.walguard.internal.plugins;

import org.jspecify.annotations.NullMarked;
