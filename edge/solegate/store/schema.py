"""The tables. A migration only adds what the release before can ignore, so a rollback never restores data."""

from typing import NamedTuple

# SQLite uses an index only for a query that repeats its terms, so these cannot change without a new index.
# The journal writes its JSON with no spaces, and a quote within a text is escaped. So a plain search is exact.
IS_OF_STAFF = """kind = 'event' AND instr(body, '"operator":"')"""
IS_OF_UPDATE = """kind = 'event' AND instr(body, '"type":"update"') + instr(body, '"type":"model"')"""
OPERATOR = "iif(json_valid(body), json_extract(body, '$.detail.operator'), NULL)"


class Migration(NamedTuple):
    oldest_reader: int  # the lowest format whose program can still use the store after this
    statements: tuple[str, ...]


# The store's format is the number of migrations that it has had.
MIGRATIONS = (
    Migration(
        oldest_reader=1,
        statements=(
            "CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
            "CREATE TABLE secrets (guest TEXT UNIQUE NOT NULL, secrets BLOB NOT NULL)",
            "CREATE TABLE guests (guest TEXT PRIMARY KEY, record BLOB NOT NULL)",
            "CREATE TABLE tombstones (guest TEXT PRIMARY KEY) WITHOUT ROWID",
            """CREATE TABLE enrolments (
                guest TEXT NOT NULL REFERENCES guests ON DELETE CASCADE, modality TEXT NOT NULL,
                id TEXT NOT NULL, captures BLOB NOT NULL, PRIMARY KEY (guest, modality))""",
            """CREATE TABLE templates (
                guest TEXT NOT NULL, modality TEXT NOT NULL, model TEXT NOT NULL, template BLOB NOT NULL,
                PRIMARY KEY (guest, modality, model),
                FOREIGN KEY (guest, modality) REFERENCES enrolments ON DELETE CASCADE)""",
            """CREATE TABLE observations (
                guest TEXT NOT NULL REFERENCES guests ON DELETE CASCADE, time_s REAL NOT NULL, stride BLOB NOT NULL)""",
            "CREATE INDEX observations_by_guest ON observations (guest)",
            """CREATE TABLE journal (
                seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, time_s REAL NOT NULL,
                guest TEXT REFERENCES guests ON DELETE SET NULL, body TEXT NOT NULL)""",
            "CREATE INDEX journal_by_guest ON journal (guest) WHERE guest IS NOT NULL",
            "CREATE TABLE replies (id TEXT UNIQUE NOT NULL, reply BLOB NOT NULL)",
        ),
    ),
    Migration(oldest_reader=1, statements=("ALTER TABLE replies ADD COLUMN command TEXT",)),
    # The foreign keys make even a release that knows none of this delete it with the enrolment.
    Migration(
        oldest_reader=1,
        statements=(
            "CREATE TABLE learning_secrets (guest TEXT UNIQUE NOT NULL, secret BLOB NOT NULL)",
            """CREATE TABLE learning (
                revision INTEGER PRIMARY KEY AUTOINCREMENT, guest TEXT UNIQUE NOT NULL,
                modality TEXT NOT NULL DEFAULT 'mat', basis TEXT NOT NULL,
                FOREIGN KEY (guest, modality) REFERENCES enrolments ON DELETE CASCADE)""",
            """CREATE TABLE learnt_strides (
                guest TEXT NOT NULL, modality TEXT NOT NULL DEFAULT 'mat', visit INTEGER NOT NULL, stride BLOB NOT NULL,
                FOREIGN KEY (guest, modality) REFERENCES enrolments ON DELETE CASCADE)""",
            "CREATE INDEX learnt_strides_by_guest ON learnt_strides (guest, modality)",
            """CREATE TABLE grown_templates (
                revision INTEGER NOT NULL REFERENCES learning ON DELETE CASCADE, model TEXT NOT NULL,
                template BLOB NOT NULL, PRIMARY KEY (revision, model))""",
        ),
    ),
    # These can name a guest who has yet to reach the unit. So it is a trigger that erases, in any release.
    Migration(
        oldest_reader=1,
        statements=(
            """CREATE TABLE passages (
                time_s REAL NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL,
                guest TEXT, pass_id TEXT, UNIQUE (stream, seq))""",
            "CREATE INDEX passages_in_order ON passages (time_s, stream, seq)",
            "CREATE INDEX passages_by_guest ON passages (guest) WHERE guest IS NOT NULL",
            "CREATE TABLE passage_streams (stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, time_s REAL NOT NULL)",
            """CREATE TABLE pass_uses (
                guest TEXT NOT NULL, serial TEXT NOT NULL, run TEXT NOT NULL, first_s REAL NOT NULL,
                last_s REAL NOT NULL, visits INTEGER NOT NULL, PRIMARY KEY (guest, serial, run)) WITHOUT ROWID""",
            """CREATE TRIGGER erase_visits AFTER INSERT ON tombstones BEGIN
                UPDATE passages SET guest = NULL, pass_id = NULL WHERE guest = NEW.guest;
                DELETE FROM pass_uses WHERE guest = NEW.guest;
                END""",
        ),
    ),
    # For the few rows of a long journal that the desk asks for. A verdict is in none of these, so they cost it nothing.
    Migration(
        oldest_reader=1,
        statements=(
            f"CREATE INDEX journal_of_staff ON journal (seq, time_s) WHERE {IS_OF_STAFF}",
            f"CREATE INDEX journal_by_operator ON journal ({OPERATOR}, seq, time_s) WHERE {IS_OF_STAFF}",
            f"CREATE INDEX journal_of_updates ON journal (seq) WHERE {IS_OF_UPDATE}",
        ),
    ),
)
