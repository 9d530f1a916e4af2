package dev.walguard.notes;

import org.springframework.data.jpa.repository.JpaRepository;

/** The application's repository. */
public interface Notes extends JpaRepository<Note, Integer> {}
