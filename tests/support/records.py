import secrets

from solegate.roster.record import Record
from solegate.roster.versions import Author, changed


def new_record(name, unit, **facts):
    return change(Record(secrets.token_hex(16), {}), unit, {"name": name, **facts})


def change(record, unit, facts):
    return changed(record, Author(unit, unit), facts)


def holding(passes, door, now_s):
    return [each for each in passes if each.opens(door) and each.start_s <= now_s < each.end_s]
