import codecs

import pytest

from kachaka_isaac_sim import InputError
from kachaka_isaac_sim.config.loading import load_config

TEXT = "# 設定\nfront_stop:\n  margin: 1e-3\n  enabled: off\n"


@pytest.fixture
def load(tmp_path):
    def load(content, *settings):
        path = tmp_path / "mine.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path, settings)

    return load


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-16"),
        "---\nversion: 1\n" + TEXT + "drive:\n  # max_torque: 1\n",
    ],
)
def test_a_file_changes_only_its_keys_however_it_was_saved(load, content):
    config = load(content)
    assert (config.front_stop.margin, config.front_stop.enabled) == (0.001, False)
    assert config.front_stop.lane_width == 0.30
    assert config.drive == load_config().drive


def test_an_empty_file_changes_nothing(load):
    assert load("") == load_config()


def test_settings_beat_the_file_and_the_last_one_counts(load):
    config = load(TEXT, "front_stop.margin=0.1", "front_stop.margin=0.2", "people.room=[[1,2,0]]")
    assert config.front_stop.margin == 0.2
    assert config.people.room == ((1, 2, 0),)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("front_stop:\n  margn: 1", "'front_stop.margn'; did you mean 'front_stop.margin'"),
        ("zzz: 1", "the keys there are version, identity"),
        ("front_stop.margin: 1", "nest the parts"),
        ("shelf:\n  width: -1", "shelf.width: should be greater than 0, not -1"),
        ("shelf:\n  mass: .nan", "shelf.mass"),
        ("shelf:\n  mass: true", "shelf.mass: should be a number"),
        ("shelf:\n  mass:", "shelf.mass: has no value"),
        ("shelf: 3", "shelf should hold keys"),
        ("- 1", "the top level should hold keys"),
        ("charger:\n  size: [1, 2]", "charger.size[2]: is missing"),
        ("clock:\n  control_rate: 50", "control_rate must divide physics_rate"),
        ("lidar:\n  rate: 7", "lidar.rate must divide"),
        ("version: 2", "version: should be 1"),
        ("drop:\n\tdepth: 1", "line 2: not valid YAML: a tab"),
        ("drop: {depth: 1}\ndrop: {depth: 2}", "line 2: not valid YAML: found duplicate key"),
        ("# 設定".encode("shift_jis"), "line 1: not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_in_one_line_that_names_the_place(load, content, words):
    with pytest.raises(InputError) as caught:
        load(content)
    message = str(caught.value)
    assert words in message
    assert "mine.yaml" in message
    assert "\n" not in message


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.yaml: cannot read"):
        load_config(tmp_path / "gone.yaml")


@pytest.mark.parametrize("setting", ["drive.max_torque", "=1", "drive.torque=1", "drop.depth=[1"])
def test_a_bad_setting_names_the_option(setting):
    with pytest.raises(InputError, match="--set"):
        load_config(settings=[setting])
