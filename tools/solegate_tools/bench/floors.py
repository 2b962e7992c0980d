"""The floors that several benchmarks share. Take one just before the times that it judges."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from solegate_tools.bench.figures import Floor

_ROWS = 1000
_RECORD = {"name": "Zoë Müller", "customer": "4711", "passes": [{"from": 1.8e9, "until": 1.9e9, "doors": ["entrance"]}]}


def python_start() -> Floor:
    """The least that a typed command or a restart can cost."""
    return Floor.of("starting Python", lambda: subprocess.run([sys.executable, "-c", ""], check=True))


def stored_record() -> Floor:
    """The least that handling one guest or one message can cost: JSON into SQLite in memory, and out again."""
    return Floor("a stored record", Floor.of("", _store_records).seconds / _ROWS)


def _store_records() -> None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE records (key INTEGER PRIMARY KEY, body TEXT)")
        for key in range(_ROWS):
            database.execute("INSERT INTO records VALUES (?, ?)", (key, json.dumps(_RECORD)))
            json.loads(database.execute("SELECT body FROM records WHERE key = ?", (key,)).fetchone()[0])
