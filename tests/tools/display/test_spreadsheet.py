import pytest
from hypothesis import given
from hypothesis import strategies as st

from solegate_tools.display.spreadsheet import as_text, from_text


@pytest.mark.parametrize("cell", ["=1+1", "+49", "-x", "@SUM(A1)", " =A1", "\t=A1", "\uff1d1"])
def test_a_formula_becomes_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["Zoë", "O'Neil", "'t Hart", "/data/a-b=c.wav", "007", ""])
def test_ordinary_text_is_left_alone(cell):
    assert as_text(cell) == cell


@given(st.text("'=- a"))
def test_marking_can_be_undone(cell):
    assert from_text(as_text(cell)) == cell
