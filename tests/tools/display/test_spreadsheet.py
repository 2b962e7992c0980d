import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solegate_tools.display.spreadsheet import as_text, from_text, write_csv


@pytest.mark.parametrize("cell", ["=1+1", "+49", "-x", "@SUM(A1)", " =A1", "\t=A1", "\uff1d1"])
def test_a_formula_becomes_text(cell):
    assert as_text(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["Zoë", "O'Neil", "'t Hart", "/data/a-b=c.wav", "007", ""])
def test_ordinary_text_is_left_alone(cell):
    assert as_text(cell) == cell


@given(st.text("'=- a"))
def test_marking_can_be_undone(cell):
    assert from_text(as_text(cell)) == cell


@pytest.mark.parametrize(("name", "content"), [("Zoë", "\ufeffguest\r\nZoë\r\n"), ("Bo", "guest\r\nBo\r\n")])
def test_a_file_has_the_mark_that_excel_needs_if_it_has_accents(tmp_path, name, content):
    write_csv(tmp_path / "a.csv", [["guest"], [name]])
    assert (tmp_path / "a.csv").read_bytes() == content.encode()


def test_printed_rows_have_the_mark_in_a_file_and_not_in_a_pipe(tmp_path):
    command = [sys.executable, "-c", "from solegate_tools.display.spreadsheet import *; print_csv([['Zo\\xeb']])"]
    with (tmp_path / "a.csv").open("wb") as file:
        subprocess.run(command, stdout=file, check=True)
    assert (tmp_path / "a.csv").read_text("utf-8") == "\ufeffZoë\n"
    assert subprocess.check_output(command).decode() == "Zoë\n"
