/** The verb doctor: collects the findings about a database, and chooses the next step. */
@NullMarked
package dev.walguard.domain.doctor;

import org.jspecify.annotations.NullMarked;
