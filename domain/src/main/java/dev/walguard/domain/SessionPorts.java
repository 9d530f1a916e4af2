package dev.walguard.domain;

import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;

/** The ports that only the session store uses. */
public record SessionPorts(SessionFiles files, Spool spool) {}
