/** What walguard stores: the side folder, scratch space and the event log. */
@NullMarked
package dev.walguard.ports.store;

import org.jspecify.annotations.NullMarked;
