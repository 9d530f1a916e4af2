package dev.walguard.domain.recording;

import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.history.Destinations;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;

/**
 * A database whose history is recorded, and what is needed to tell its user about that.
 *
 * @param events may be called on any of the recording's threads
 */
public record RecordedDatabase(
    DatabaseFiles db, RecordingSettings settings, RecordingHost host, EventSink events) {
  void announce(Event.Type type, String message) {
    events.announce(type, message, Destinations.folder(settings.destination()));
  }

  void warn(String message) {
    announce(Event.Type.HISTORY_WARNING, message);
  }
}
