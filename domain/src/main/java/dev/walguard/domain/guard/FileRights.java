package dev.walguard.domain.guard;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Ownership;

/**
 * The facts that show whether the permissions of a WAL database's three files may have changed.
 *
 * <p>The facts of the main file and the {@code -shm} include the change time, which also reveals a
 * new access control list. For the WAL only the owner and mode are compared, because every open by
 * root updates the WAL's change time.
 */
record FileRights(FileFacts main, Ownership wal, FileFacts shm) {}
