"""A central server in brief: store each verdict and event once, and fetch again whatever is missing.

python server.py site/server.toml journal.db
"""

import json
import sqlite3
import sys
import tomllib
import uuid
from pathlib import Path

from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

PERSONAL = ("guest", "guest_key", "customer", "card", "record")  # the fields to blank when a guest is erased

credentials, database = sys.argv[1:]
settings = tomllib.loads(Path(credentials).read_text())
prefix = f"solegate/{settings['site']}"
db = sqlite3.connect(database)
db.executescript("""
    CREATE TABLE IF NOT EXISTS messages (id TEXT PRIMARY KEY, unit TEXT, topic TEXT, guest_key TEXT, body TEXT);
    CREATE TABLE IF NOT EXISTS progress (journal TEXT PRIMARY KEY, seq INTEGER);  -- we hold everything up to seq
""")
asked = set()  # the gaps that we have asked for, so that each is asked for once


def held(journal: str) -> int:
    """The `seq` up to which we have every message of this journal."""
    return (db.execute("SELECT seq FROM progress WHERE journal = ?", (journal,)).fetchone() or [0])[0]


def note_held(journal: str, seq: int) -> None:
    db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (journal, max(seq, held(journal))))


def ask_again(client: Client, unit: str, journal: str) -> None:
    if (gap := (journal, held(journal) + 1)) not in asked:
        asked.add(gap)
        client.publish(f"{prefix}/{unit}/command/resend", json.dumps({"id": str(uuid.uuid4()), "from_seq": gap[1]}), 1)


def on_message(client: Client, _data, message) -> None:
    unit, topic = message.topic.split("/")[2:]
    body = json.loads(message.payload)
    with db:
        if topic != "status":
            row = (body["id"], unit, topic, body["guest_key"], message.payload.decode())
            db.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?)", row)
            if body.get("type") == "erased":  # the unit erases its own data, and you must erase your copy
                blanks = ", ".join(f"'$.{field}', NULL" for field in PERSONAL)
                blank = f"guest_key = NULL, body = json_replace(body, {blanks})"
                db.execute(f"UPDATE messages SET {blank} WHERE guest_key = ?", (body["detail"]["key"],))
            if body["seq"] <= held(body["journal"]) + 1:
                note_held(body["journal"], body["seq"])
            else:
                ask_again(client, unit, body["journal"])
        elif body["state"] == "online":  # only the status shows that the latest messages are missing
            note_held(body["journal"], body["first_seq"] - 1)  # the unit has deleted everything before first_seq
            asked.clear()
            if body["delivered_seq"] > held(body["journal"]):
                ask_again(client, unit, body["journal"])


client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5)
client.tls_set(ca_certs=credentials, certfile=credentials)  # the file is TOML and PEM at once
client.on_connect = lambda *_: client.subscribe(
    [(f"{prefix}/+/{topic}", 1) for topic in ("verdict", "event", "status")]
)
client.on_message = on_message
client.connect_async(settings["mqtt"]["host"], settings["mqtt"]["port"])
client.loop_forever(retry_first_connection=True)
