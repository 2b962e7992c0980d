import pytest

from solegate.store.history import STRETCH_ROWS, Wanted, latest_seqs
from solegate.store.store import Store

ROWS = 3 * STRETCH_ROWS
RARE = {
    1: {"type": "lockdown", "detail": {"operator": "Zoë"}},
    2: {"type": "update", "detail": {}},
    STRETCH_ROWS + 1: {"type": "model", "detail": {"operator": "Bo"}},
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    store = Store.open(folder, folder / "store.key")
    with store.transaction():
        for seq in range(1, ROWS + 1):
            store.journal.append("event", seq, None, RARE.get(seq, {"type": "passage", "detail": {}}))
    yield store
    store.close()


@pytest.mark.parametrize(
    ("wanted", "seqs"),
    [
        (Wanted("staff"), [STRETCH_ROWS + 1, 1]),
        (Wanted("staff", until_s=100), [1]),
        (Wanted("staff", operator="Zoë"), [1]),
        (Wanted("all", operator="Bo"), [STRETCH_ROWS + 1]),
        (Wanted("staff", operator="nobody"), []),
        (Wanted("updates"), [STRETCH_ROWS + 1, 2]),
    ],
)
def test_rare_rows_are_found_without_reading_the_others(store, wanted, seqs):
    thousands_of_steps = []
    store.database._sqlite.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
    search = latest_seqs(store.database, wanted, range(1, ROWS + 1), 50)
    with pytest.raises(StopIteration) as end:
        while True:
            next(search)
    assert end.value.value == seqs
    assert len(thousands_of_steps) < ROWS / 1000
