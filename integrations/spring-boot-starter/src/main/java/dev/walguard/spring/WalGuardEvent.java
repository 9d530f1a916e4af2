package dev.walguard.spring;

import dev.walguard.model.Event;

/**
 * The application event for each of walguard's events. It is published on the thread that noticed,
 * which may be inside a JDBC call, so a listener should return quickly.
 *
 * @param dataSource the name of the data source's bean
 */
public record WalGuardEvent(String dataSource, Event event) {}
