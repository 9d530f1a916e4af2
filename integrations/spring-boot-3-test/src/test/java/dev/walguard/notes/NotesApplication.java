package dev.walguard.notes;

import dev.walguard.spring.WalGuardEvent;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A web application with JPA, HikariCP and Flyway. Only its listener knows of walguard. */
@SpringBootApplication
@RestController
public class NotesApplication {
  final BlockingQueue<WalGuardEvent> events = new LinkedBlockingQueue<>();
  private final Notes notes;

  NotesApplication(Notes notes) {
    this.notes = notes;
  }

  @PostMapping("/notes/{body}")
  int add(@PathVariable String body) {
    Note note = new Note();
    note.body = body;
    return notes.save(note).id;
  }

  @GetMapping("/notes")
  long count() {
    return notes.count();
  }

  @EventListener
  void on(WalGuardEvent event) {
    events.add(event);
  }
}
