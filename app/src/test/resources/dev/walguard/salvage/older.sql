-- older.db was made from this script by SQLite 3.40.1: sqlite3 older.db < older.sql
-- That version finds it sound. Later ones compute something else for some rows of every table except people.
PRAGMA page_size = 512;

CREATE TABLE measures(id INTEGER PRIMARY KEY, reading TEXT);
CREATE INDEX by_reading ON measures(CAST(reading AS REAL));
INSERT INTO measures(reading) VALUES ('1.388624105689409e209'), ('1.655428306401808e-297'), ('1234.5');

CREATE TABLE prices(id INTEGER PRIMARY KEY, amount REAL, tag TEXT, label AS (amount || ' EUR'));
CREATE INDEX by_rounded ON prices(round(amount, 1), tag);
CREATE INDEX by_label ON prices(label);
INSERT INTO prices(amount, tag) VALUES (0.15, 'pencil'), (0.1 + 0.2, 'eraser'), (2.5, 'folder');

CREATE TABLE visits(day TEXT PRIMARY KEY, guest TEXT) WITHOUT ROWID;
CREATE INDEX by_day ON visits(date(day));
CREATE INDEX in_march ON visits(guest) WHERE date(day) >= '2023-03-01';
INSERT INTO visits VALUES ('2023-02-31', 'ann'), ('2023-05-06', 'bob');

CREATE TABLE people(id INTEGER PRIMARY KEY, name TEXT, height REAL);
CREATE INDEX by_name ON people(lower(name));
INSERT INTO people(name, height) VALUES ('Alice', 1.7), ('Bruno', 1.8);

CREATE VIRTUAL TABLE clips USING fts5(body, tokenize = trigram);
INSERT INTO clips VALUES (char(0) || 'json:image'), ('plain words');

CREATE VIRTUAL TABLE sums USING fts4(body);
INSERT INTO sums VALUES (0.1 + 0.2), ('other text');
