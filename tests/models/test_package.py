from dataclasses import replace
from pathlib import Path

import pytest

from solegate.errors import SolegateError
from solegate.models.folder import pack_model, pack_parts, read_package, write_model
from solegate.packing import pack, unpack
from tests.support.walkers import trained_part


def test_a_model_is_packed_and_read_without_a_disk(tmp_path):
    parts = {"mat": trained_part()}
    version, package = write_model(tmp_path, parts), pack_parts(parts)
    assert package == pack_model(tmp_path)
    model = read_package(package, Path("The model"))
    assert (model.version, model.parts) == (version, parts)


def test_a_model_that_replaces_another_leaves_none_of_its_graphs_and_spares_other_files(tmp_path):
    part = trained_part()
    write_model(tmp_path, {"mat": part})
    (tmp_path / "notes.onnx").touch()
    write_model(tmp_path, {"mat": replace(part, files={"other.onnx": next(iter(part.files.values()))})})
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "other.onnx", "notes.onnx"}


@pytest.mark.parametrize("last", [[], [b"another graph"]])
def test_a_package_with_a_file_missing_or_altered_is_refused(last):
    *others, _ = unpack(pack_parts({"mat": trained_part()}))
    with pytest.raises(SolegateError, match="missing or altered"):
        read_package(pack([*others, *last]), Path("The model"))
