import os
import random
import re
import shutil
import sqlite3
import time

import pytest

from solegate.roster.dossier import Dossier
from solegate.roster.record import Record
from solegate.store import journal, schema
from solegate.store.database import StoreFault
from solegate.store.store import FILE, Store, StoreBusy, find_damage, owning
from tests.support.records import change, new_record

OURS = len(schema.MIGRATIONS)
STRIDE = b"the force under a heel " * 200


def reopen(folder):
    return Store.open(folder, folder / "store.key")


def add(store, name="Annabel Quist"):
    guest = change(new_record(name, "a"), "a", {"recognition": {"given": True}, "mat": {"id": "one"}})
    store.guests.save(None, Dossier(guest, {"mat": [STRIDE]}))
    return guest


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.glob(f"{FILE}*"))


def secrets_of(store, guest):
    secrets = store.database.value("SELECT secrets FROM secrets WHERE guest = ?", guest.key)
    return [secrets[start : start + 16] for start in (0, 16, 32)]


def test_guests_come_back_whole_and_nothing_is_in_the_clear(tmp_path):
    store = reopen(tmp_path)
    guest, journal_id = add(store), store.journal.id
    store.journal.append("verdict", 0, guest.key, {})
    assert b"Annabel" not in on_disk(tmp_path) and b"heel" not in on_disk(tmp_path)
    store.close()
    store = reopen(tmp_path)
    assert [store.guests.dossier(record) for record in store.guests.records()] == [Dossier(guest, {"mat": [STRIDE]})]
    assert store.journal.id == journal_id
    assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


def test_erasure_leaves_no_secret_in_the_file_or_its_log_however_pages_have_moved(tmp_path):
    store = reopen(tmp_path)
    with store.transaction():
        guests = [add(store, "x" * (number % 90)) for number in range(600)]
    erased, kept = random.Random(0).sample(guests[1:], 60), secrets_of(store, guests[0])
    secrets = [secret for guest in erased for secret in secrets_of(store, guest)]
    store.observations.add(erased[0].key, 0, STRIDE)
    store.templates.put(erased[0].key, "mat", "one", "model", b"template")
    store.journal.append("verdict", 0, erased[0].key, {"decision": "accept"})
    for guest in erased:
        store.guests.save(guest, Dossier(Record(guest.key, {})))
    content = on_disk(tmp_path)
    assert all(secret in content for secret in kept)
    assert not any(secret in content for secret in secrets)
    for table in ("guests", "enrolments", "templates", "observations", "journal"):
        assert not store.database.run(f"SELECT 1 FROM {table} WHERE guest = ?", erased[0].key)
    assert [(entry.seq, entry.guest, entry.body["decision"]) for entry in store.journal.read(1, 9)] == [
        (1, None, "accept")
    ]


def test_withdrawal_destroys_the_biometrics_and_keeps_the_record(tmp_path):
    store = reopen(tmp_path)
    guest = add(store)
    record_secret, enrolment_secret, _ = secrets_of(store, guest)
    store.guests.save(guest, Dossier(change(guest, "a", {"mat": None})))
    assert record_secret in on_disk(tmp_path) and enrolment_secret not in on_disk(tmp_path)


def test_a_template_of_an_enrolment_that_has_gone_is_not_kept(tmp_path):
    store = reopen(tmp_path)
    guest = add(store)
    store.templates.put(guest.key, "mat", "one", "model", b"template")
    assert list(store.templates.of_model("mat", "model")) == [(guest.key, b"template")]
    store.guests.save(guest, Dossier(change(guest, "a", {"mat": {"id": "two"}}), {"mat": [STRIDE]}))
    store.templates.put(guest.key, "mat", "one", "model", b"late")
    assert not list(store.templates.of_model("mat", "model"))


def test_a_key_is_made_only_for_an_empty_store(tmp_path):
    add(reopen(tmp_path))
    key = (tmp_path / "store.key").read_bytes()
    (tmp_path / "store.key").unlink()
    with pytest.raises(StoreFault, match=r"store\.key is missing"):
        reopen(tmp_path)
    assert not (tmp_path / "store.key").exists()
    (tmp_path / "store.key").write_bytes(os.urandom(32))
    with pytest.raises(StoreFault, match="is not the key"):
        reopen(tmp_path)
    (tmp_path / "store.key").write_bytes(key)
    assert len(list(reopen(tmp_path).guests.records())) == 1


@pytest.mark.parametrize("pattern", ["*", FILE], ids=["the folder", "the database alone"])
def test_files_that_are_put_back_in_place_get_a_new_journal_id_and_are_marked_restored(tmp_path, pattern):
    state = tmp_path / "state"
    state.mkdir()

    def run():
        with Store.open_as_owner(state, state / "store.key") as store:
            return store.journal.id, bool(store.database.get("restored"))

    first = run()
    copy = shutil.copytree(state, tmp_path / "copy")
    time.sleep(0.02)  # a tick of the file system's clock
    assert run() == first == (first[0], False)
    for path in copy.glob(pattern):
        shutil.copy2(path, state)
    journal_id, restored = run()
    assert restored and journal_id != first[0]


def test_a_reader_does_not_hold_up_an_erasure_and_the_log_is_wiped_afterwards(tmp_path):
    store = reopen(tmp_path)
    guest = add(store)
    secret = secrets_of(store, guest)[0]
    reader = sqlite3.connect(tmp_path / FILE, isolation_level=None)
    reader.execute("BEGIN").execute("SELECT count(*) FROM guests").fetchall()
    store.guests.save(guest, Dossier(Record(guest.key, {})))
    assert secret in on_disk(tmp_path)
    reader.close()
    store.database.wipe()
    assert secret not in on_disk(tmp_path)


def test_a_failed_transaction_has_no_consequences(tmp_path):
    store, opened = reopen(tmp_path), []
    store.database.run(f"PRAGMA max_page_count = {store.database.value('PRAGMA page_count')}")
    with pytest.raises(StoreFault, match=r"disk is full\. Free some space"), store.transaction():
        store.journal.append("verdict", 0, None, {})
        store.on_commit(lambda: opened.append(True))
        add(store)
    assert (opened, store.journal.last_seq, list(store.guests.records())) == ([], 0, [])


def test_purging_takes_only_the_oldest_and_seq_goes_on(tmp_path, monkeypatch):
    rows = reopen(tmp_path).journal
    for time_s in (1, 2, 50, 3, 4):
        rows.append("event", time_s, None, {})
    rows.purge(before_s=10, up_to_seq=1)
    assert rows.first_seq == 2, "the second is old but undelivered"
    rows.purge(before_s=10, up_to_seq=5)
    assert [entry.seq for entry in rows.read(1, 9)] == [3, 4, 5]
    monkeypatch.setattr(journal, "MOST_ROWS", 1)
    rows.purge(before_s=0, up_to_seq=0)
    assert (rows.first_seq, rows.delivered) == (5, 4)
    rows.purge(before_s=99, up_to_seq=5)
    assert (rows.read(1, 9), rows.append("event", 0, None, {})) == ([], 6)


def open_as_later_release(folder, monkeypatch, *oldest_readers):
    tables = re.findall(r"CREATE TABLE (\w+)", " ".join(schema.MIGRATIONS[0].statements))
    later = [schema.Migration(n, tuple(f"ALTER TABLE {t} ADD COLUMN new_{n}" for t in tables)) for n in oldest_readers]
    with monkeypatch.context() as release:
        release.setattr("solegate.store.database.MIGRATIONS", (*schema.MIGRATIONS, *later))
        reopen(folder).close()


def test_a_store_of_a_later_release_opens_for_as_long_as_it_says_that_we_can_read_it(tmp_path, monkeypatch):
    guest = add(reopen(tmp_path))
    with pytest.raises(StoreFault, match="releases in between"):
        open_as_later_release(tmp_path, monkeypatch, OURS, OURS + 1)
    open_as_later_release(tmp_path, monkeypatch, OURS)
    assert list(reopen(tmp_path).guests.records()) == [guest]
    store = reopen(tmp_path)
    assert store.journal.append("event", 0, guest.key, {}) == 1
    store.database.prove_writable()
    store.replies.put("id", b"command", b"reply")
    store.observations.add(guest.key, 0, STRIDE)
    store.templates.put(guest.key, "mat", "one", "model", b"template")
    store.guests.save(other := add(store), Dossier(Record(other.key, {})))
    open_as_later_release(tmp_path, monkeypatch, OURS, OURS + 1)
    with pytest.raises(StoreFault, match="newer Solegate"):
        reopen(tmp_path)


def test_damage_is_found_and_named(tmp_path):
    store = reopen(tmp_path)
    add(store)
    page = store.database.value("SELECT rootpage FROM sqlite_schema WHERE name = 'journal'")
    store.close()
    assert find_damage(tmp_path) is None
    with sqlite3.connect(tmp_path / FILE) as raw:
        raw.execute("UPDATE guests SET record = zeroblob(99)")
    raw.close()
    with pytest.raises(StoreFault, match="damaged"):
        list(reopen(tmp_path).guests.records())
    with (tmp_path / FILE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert find_damage(tmp_path)


def test_one_owner_at_a_time(tmp_path):
    with owning(tmp_path, 0), pytest.raises(StoreBusy), owning(tmp_path, 0):
        pass


@pytest.mark.parametrize("sql", ["SELECT * FROM lockers", "INSERT INTO meta VALUES ('journal', 1)"])
def test_an_error_that_is_no_damage_does_not_condemn_the_store(tmp_path, sql):
    store = reopen(tmp_path)
    with pytest.raises(StoreFault, match="Try again"):
        store.database.run(sql)
    assert store.database.damage is None
    store.database.prove_writable()


@pytest.mark.parametrize("checkpoints", [True, False])
def test_a_process_beside_the_unit_never_checkpoints(tmp_path, checkpoints):
    unit = reopen(tmp_path)
    beside, before = Store.open(tmp_path, tmp_path / "store.key", checkpoints), (tmp_path / FILE).read_bytes()
    for _ in range(2):
        beside.database.set("filler", os.urandom(5_000_000))  # SQLite checkpoints by itself at about 4 MB
    beside.database.wipe_after_commit()
    beside.close()
    assert ((tmp_path / FILE).read_bytes() != before) == checkpoints
    assert len(unit.database.get("filler")) == 5_000_000
