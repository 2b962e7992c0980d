import pytest

from solegate.config import load_config
from solegate.errors import SolegateError

CLEAN = 'site = "spa"\nunit = "door-1"\nmodel = "modèle"\n\n[mat]\nsource = "replay"\npath = "a b.wav"\n'


def load(folder, content):
    (folder / "unit.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(folder / "unit.toml")


def test_paths_start_at_the_files_folder(tmp_path):
    config = load(tmp_path, CLEAN)
    assert (config.state_dir, config.model, config.mat.path) == tuple(
        tmp_path / n for n in ("state", "modèle", "a b.wav")
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("site", "Site").replace("[mat]", "[MAT]").replace("replay", "Replay"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("source", "sourse"), "unit.toml: mat.sourse is not a setting. Did you mean mat.source?"),
        (CLEAN + "speed = -1\n[risk]\nstranger_percent = 50", "mat.speed should be greater than or equal to 0. risk."),
        (CLEAN.replace('"door-1"', '"door/#"'), "unit must be up to 63 letters"),
        (CLEAN.replace('site = "spa"', ""), "site is missing"),
        (CLEAN + "path =", "is not valid TOML"),
        (CLEAN + 'Path = "b.wav"', "set twice"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN + "#" * (1 << 20), "over 1 MB"),
        (CLEAN + "[door]", "may not drive a real relay"),
        ('site = "s"\n[scanner]\ndevice = "test"\n[door]', "may not drive a real relay"),
        ('site = "s"\nrole = "reception"\n[door]', "opens nothing"),
        (CLEAN + '[mqtt]\nhost = "broker.example"', "needs TLS and credentials"),
        (CLEAN + '[mqtt]\nhost = "broker.example"\nca = "ca.pem"', "needs TLS and credentials"),
        ('join = "lost.toml"', "lost.toml: No such file"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_setting_gets_one_line_with_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(SolegateError) as refusal:
        load(tmp_path, content)
    assert cause in str(refusal.value) and str(tmp_path) in str(refusal.value) and "\n" not in str(refusal.value)


def test_systemds_copy_of_a_secret_is_preferred(tmp_path, monkeypatch):
    (tmp_path / "credentials").mkdir()
    (tmp_path / "credentials/join.toml").write_text('site = "spa"\nunit = "door-9"')
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "credentials"))
    assert load(tmp_path, 'join = "/root-only/join.toml"').unit == "door-9"
