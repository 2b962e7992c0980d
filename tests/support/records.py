import secrets

from solegate.roster.record import Record


def new_record(name, unit):
    return Record(secrets.token_hex(16), {}).changed(unit, {"name": name})
