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


@pytest.mark.parametrize("last", [[], [b"another graph"]])
def test_a_package_with_a_file_missing_or_altered_is_refused(last):
    *others, _ = unpack(pack_parts({"mat": trained_part()}))
    with pytest.raises(SolegateError, match="missing or altered"):
        read_package(pack([*others, *last]), Path("The model"))
