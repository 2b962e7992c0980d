from pathlib import Path

import pytest

from solegate.errors import SolegateError
from solegate_tools.dataset.manifest import MAX_BYTES, Row, read_manifest, write_manifest

CLEAN = "subject,path\nZoë,a b.wav\nBo,/x/b.wav\n"


def saved(folder, content):
    path = folder / "manifest.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("subject,path", "Subject,PATH"),
        "Walks, week 1\n\n" + CLEAN,
        '"path", "note", "subject"\n"a b.wav", "x; y", "Zoë"\n/x/b.wav,,Bo',
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, text):
    expected = [Row("Zoë", tmp_path / "a b.wav", "a b.wav"), Row("Bo", Path("/x/b.wav"), "/x/b.wav")]
    assert read_manifest(saved(tmp_path, text)) == expected


def test_a_windows_path_and_a_capital_condition_mean_the_same(tmp_path):
    (row,) = read_manifest(saved(tmp_path, "subject,path,condition\nBo,walks\\b.wav,Wet\n"))
    assert row == Row("Bo", tmp_path / "walks" / "b.wav", "walks\\b.wav", "wet")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "line 2: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "no header row"),
        ("name,file\nBo,b.wav\n", "no header row"),
        ("subject,path\n", "lists no files"),
        ("subject,path,Path\nBo,a,b\n", "two columns named path"),
        ("Title\n" + CLEAN + "Berg, Al,c.wav\n", "line 5: too many cells"),
        (CLEAN + "bo,c.wav\n", "both Bo and bo"),
        (CLEAN + "Al\n", "line 4: the path is empty"),
        (CLEAN + ",c.wav\n", "line 4: the subject is empty"),
        (CLEAN + 'Al,"c.wav\nDi,d.wav\n', "line break"),
        ("subject,path,simulated\nBo,b.wav,maybe\n", "yes or no"),
    ],
)
def test_a_bad_manifest_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(SolegateError, match=f"manifest.csv.*{cause}"):
        read_manifest(saved(tmp_path, content))


def test_names_that_look_the_same_are_one_person(tmp_path):
    text = "subject,path\nZoë Berg,a\nZoe\u0308 Berg,b\nZoë\u00a0Berg,c\nZoë  Berg,d\n"
    assert {row.subject for row in read_manifest(saved(tmp_path, text))} == {"Zoë Berg"}


def test_a_huge_file_is_refused(tmp_path):
    with saved(tmp_path, CLEAN).open("ab") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(SolegateError, match="limit"):
        read_manifest(tmp_path / "manifest.csv")


@pytest.mark.parametrize("text", ["subject,path\n,a.wav\n", "path\na.wav\n"])
def test_probes_need_no_subject(tmp_path, text):
    assert read_manifest(saved(tmp_path, text), anonymous=True) == [Row("", tmp_path / "a.wav", "a.wav")]


def test_what_is_written_reads_back_and_runs_no_formula(tmp_path):
    rows = [Row('=Bo, "B"', tmp_path / "in/a.wav", "in/a.wav", "wet", True), Row("Al", Path("/b.wav"), "/b.wav")]
    write_manifest(tmp_path / "out.csv", rows)
    assert read_manifest(tmp_path / "out.csv") == rows
    assert "'=Bo" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("on_disk", "given"),
    [
        ("Zoe\u0308/e\u0301.wav", "Zo\u00eb/\u00e9.wav"),
        ("Zo\u00eb/e\u0301.wav", "Zoe\u0308\\\u00e9.wav"),
        ("Walks/A.WAV", "walks/a.wav"),
    ],
)
def test_a_file_named_on_another_system_is_found(tmp_path, on_disk, given):
    (tmp_path / on_disk).parent.mkdir()
    (tmp_path / on_disk).touch()
    (row,) = read_manifest(saved(tmp_path, f"subject,path\nBo,{given}\n"))
    assert (row.path, row.given) == (tmp_path / on_disk, given)


def test_of_two_files_that_differ_in_case_only_the_named_one_is_found(tmp_path):
    for name in ("ab.wav", "AB.wav"):
        (tmp_path / name).touch()
    rows = read_manifest(saved(tmp_path, "subject,path\nBo,ab.wav\nBo,AB.wav\nBo,Ab.wav\n"))
    assert [row.path.name for row in rows] == ["ab.wav", "AB.wav", "Ab.wav"]
