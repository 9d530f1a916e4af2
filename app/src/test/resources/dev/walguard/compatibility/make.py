#!/usr/bin/env python3
"""Makes folders/ and output/ with a released walguard, on Linux: make.py RELEASED_JAR"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
JAR = os.path.abspath(sys.argv[1])
WORK = Path("/tmp/walguard-fixtures")
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", JAR]
PAGE = 512
NOTES = f"""
PRAGMA page_size = {PAGE};
CREATE TABLE notes(key TEXT PRIMARY KEY, body TEXT);
INSERT INTO notes VALUES ('base', 'text of base');
PRAGMA journal_mode = WAL;
"""
FAIL_THREE_REPAIRS = """
import dev.walguard.*;
import dev.walguard.model.*;
import dev.walguard.ports.*;

class Fail {
  public static void main(String[] arguments) throws Exception {
    Object failing = java.lang.reflect.Proxy.newProxyInstance(
        Mender.class.getClassLoader(), new Class<?>[] {Mender.class}, (proxy, method, values) -> {
          throw new EngineFailure(11, "database disk image is malformed", new Exception());
        });
    WalGuard walGuard = WalGuard.builder().override(b -> b.bind(Mender.class).toInstance((Mender) failing)).build();
    for (int i = 0; i < 3; i++) {
      try {
        walGuard.repair(java.nio.file.Path.of("app.db"), RepairOptions.builder().build());
      } catch (WalGuardException expected) {
      }
    }
  }
}
"""


class Client:
    """Another process with one connection."""

    def __init__(self, url):
        self.process = subprocess.Popen(
            [*JAVA, "dev.walguard.cli.drill.Actor"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.run(url)

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def run(self, *lines):
        for line in lines:
            answer = self.ask(line)
            assert answer.startswith("ok"), answer
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


def walguard(*arguments):
    return subprocess.run([*JAVA, "dev.walguard.cli.Main", *arguments], capture_output=True, text=True)


def must(status, *arguments):
    done = walguard(*arguments)
    assert done.returncode == status, done


def insert(key):
    return f"INSERT INTO notes VALUES ('{key}', 'text of {key}')"


def execute(script, path="app.db"):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(script)


def start(name, script=NOTES):
    (WORK / name).mkdir()
    os.chdir(WORK / name)
    if script:
        execute(script)


def delete_sidecars(path="app.db"):
    os.unlink(path + "-wal")
    os.unlink(path + "-shm")


def zero_page(number, path="app.db"):
    with open(path, "r+b") as file:
        file.seek((number - 1) * PAGE)
        file.write(bytes(PAGE))


def split(*more):
    """Leaves 'retired' in a capture, and 'current' in the WAL at the path."""
    first = Client("jdbc:sqlite:app.db").run(insert("retired"), *more)
    delete_sidecars()
    second = Client("jdbc:sqlite:app.db").run(insert("current"))
    must(3, "rescue", "app.db", "--no-wait")
    first.kill()
    second.kill()


def record(name, folder, arguments, status, text):
    lines = [json.loads(line) for line in text.splitlines()]
    assert lines, name
    result = {"folder": folder, "arguments": arguments, "status": status, "lines": lines}
    (HERE / "output" / f"{name}.json").write_text(json.dumps(result, indent=2) + "\n")


def make_folders():
    start("capture-new")
    client = Client("jdbc:sqlite:app.db").run(insert("retired"))
    delete_sidecars()
    for name, *arguments in ("holders", "holders", "app.db"), ("rescue-held", "rescue", "app.db", "--no-wait"):
        done = walguard(*arguments, "--json")
        record(name, None, arguments, done.returncode, done.stdout)
    client.kill()

    start("capture-passed")
    split()
    Client("jdbc:walguard:app.db").run("SELECT * FROM notes").kill()

    start("capture-merged")
    split()
    must(0, "rescue", "app.db")

    start("capture-merged-in-part", NOTES + "CREATE VIRTUAL TABLE words USING fts5(body, content='')")
    split("INSERT INTO words(rowid, body) VALUES (1, 'retired')")
    must(1, "rescue", "app.db")

    start("capture-with-main")
    client = Client("jdbc:walguard:app.db").run(insert("retired"))
    os.unlink("app.db")
    assert client.ask(insert("refused")).startswith("error")
    client.kill()

    start("links")
    client = Client("jdbc:walguard:app.db?onLoss=heal").run(insert("retired"))
    delete_sidecars()
    client.run(insert("healed")).kill()
    delete_sidecars()

    start("backup")
    Client("jdbc:walguard:app.db").run(insert("saved"), "close").kill()
    must(0, "backup", "app.db")
    execute(insert("later"))

    start("repaired")
    zero_page(3)
    must(0, "repair", "app.db")

    start("set-aside")
    client = Client("jdbc:sqlite:app.db").run(insert("first"), insert("second"), insert("third"))
    client.kill()
    with open("app.db-wal", "r+b") as wal:
        wal.seek(32 + 2 * (24 + PAGE) + 100)
        wal.write(b"damage")
    must(1, "repair", "app.db", "--accept-loss")

    start("damaged")
    Client("jdbc:walguard:app.db").run("SELECT * FROM notes", "close").kill()
    zero_page(3)
    client = Client("jdbc:walguard:app.db")
    answer = client.ask(insert("refused"))
    assert "corrupt" in answer.lower(), answer
    client.run("close").kill()

    start("failed-repairs")
    zero_page(3)
    Path("Fail.java").write_text(FAIL_THREE_REPAIRS)
    subprocess.run([*JAVA, "Fail.java"], check=True)
    os.unlink("Fail.java")

    start("store", None)
    execute(f"PRAGMA page_size = {PAGE}; PRAGMA journal_mode = WAL", "state.db")
    must(0, "sessions", "import", str(HERE / "sessions.jsonl"), "--db", "state.db")
    shutil.copytree(WORK / "store", WORK / "spool")
    os.chdir(WORK / "spool")
    client = Client("jdbc:sqlite:state.db").run("SELECT count(*) FROM sessions")
    delete_sidecars("state.db")
    must(3, "sessions", "append", "trip", "Add a day in Nara", "--id", "m4", "--db", "state.db")
    client.kill()

    shutil.copytree(WORK, HERE / "folders")


def make_output():
    """Each command runs on a copy of a folder, as it does in the tests."""
    manifest = next((HERE / "folders/capture-passed").glob("*/captures/*/manifest.json"))
    generation = json.loads(manifest.read_text())["wal"]["salts"]
    store = ["--db", "state.db"]
    for name, folder, *arguments in [
        ("doctor-healthy", "backup", "doctor", "app.db"),
        ("doctor-damaged", "damaged", "doctor", "app.db"),
        ("classify", "backup", "classify", "database disk image is malformed"),
        ("repair", "damaged", "repair", "app.db"),
        ("repair-refused", "failed-repairs", "repair", "app.db"),
        ("recover", "damaged", "recover", "app.db", "--output", "new.db"),
        ("rescue", "capture-passed", "rescue", "app.db", "--generation", generation),
        ("rescue-nothing", "backup", "rescue", "app.db"),
        ("rescue-discard", "capture-new", "rescue", "app.db", "--discard"),
        ("undo", "repaired", "undo", "app.db"),
        ("backup", "backup", "backup", "app.db"),
        ("restore", "backup", "restore", "app.db"),
        ("missing-file", "backup", "doctor", "missing.db"),
        ("completion", "backup", "completion"),
        ("sessions-list", "store", "sessions", "list", *store),
        ("sessions-show", "store", "sessions", "show", "trip", *store),
        ("sessions-search", "store", "sessions", "search", "kyoto", *store),
        ("sessions-append", "store", "sessions", "append", "trip", "Thanks", *store),
        ("sessions-rename", "store", "sessions", "rename", "trip", "Japan", *store),
        ("sessions-delete", "store", "sessions", "delete", "side", *store),
        ("sessions-prune", "store", "sessions", "prune", "--older-than", "2021-01-01T00:00:00Z", *store),
        ("sessions-export", "store", "sessions", "export", *store),
        ("sessions-import", "store", "sessions", "import", "sessions.jsonl", "--db", "new.db"),
        ("sessions-stats", "store", "sessions", "stats", *store),
        ("drill", None, "drill"),
    ]:
        os.chdir(shutil.copytree(HERE / "folders" / (folder or "backup"), WORK / f"run-{name}"))
        shutil.copy(HERE / "sessions.jsonl", ".")
        done = walguard(*arguments, "--json")
        record(name, folder, arguments, done.returncode, done.stdout)

    start("watch")
    arguments = ["watch", "app.db"]
    watch = subprocess.Popen([*JAVA, "dev.walguard.cli.Main", *arguments, "--json"], stdout=subprocess.PIPE, text=True)
    text = "".join(watch.stdout.readline() for _ in range(3))
    watch.terminate()
    text += watch.stdout.read()
    record("watch", None, arguments, watch.wait(), text)


for made in HERE / "folders", HERE / "output":
    shutil.rmtree(made, ignore_errors=True)
(HERE / "output").mkdir()
WORK.mkdir()
os.environ["WALGUARD_HOME"] = str(WORK / "home")
try:
    make_folders()
    make_output()
finally:
    shutil.rmtree(WORK)
