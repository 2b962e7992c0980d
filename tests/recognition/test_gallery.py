import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from solegate.recognition.gallery import Gallery


@given(st.lists(st.tuples(st.integers(0, 99), st.none() | st.integers(0, 9)), max_size=300), st.booleans())
def test_every_guest_keeps_their_own_template_and_pass(changes, as_rows):
    gallery, expected = Gallery(), {}
    for key, value in [*((key, 1) for key in range(60)), *changes]:
        if value is None:
            gallery.remove(str(key))
            expected.pop(str(key), None)
        else:
            gallery.put(
                str(key),
                np.float32([key, value]) if as_rows else bytes([key, value]),
                [(0, value), (20, 20 + value)][: 1 + value % 2],
            )
            expected[str(key)] = value
    assert sorted(gallery.keys) == sorted(expected)
    assert [list(row) for row in gallery.templates] == [[int(key), expected[key]] for key in gallery.keys]
    everyone = [str(key) for key in range(100)]
    assert list(gallery.valid_among(everyone, 5)) == [expected.get(key, 0) > 5 for key in everyone]
    assert list(gallery.valid_among(everyone, 25)) == [expected.get(key) in (7, 9) for key in everyone]
