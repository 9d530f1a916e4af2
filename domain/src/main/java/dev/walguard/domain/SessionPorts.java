package dev.walguard.domain;

import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.Spool;

/** The ports that the session store needs besides the others. */
public record SessionPorts(SessionFiles files, Spool spool) {}
