package dev.walguard.domain.doctor;

import dev.walguard.model.Finding;
import java.util.List;
import java.util.Optional;

/**
 * The findings about lost files, whether they are still held or saved.
 *
 * @param hasRows whether the rescue brings rows back that are newer than any backup
 * @param walDamaged whether a WAL that is in use was truncated or overwritten
 */
record LostFiles(
    List<Finding> findings, Optional<String> rescueCommand, boolean hasRows, boolean walDamaged) {}
