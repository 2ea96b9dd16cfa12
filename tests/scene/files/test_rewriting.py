import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kachaka_isaac_sim.config.yaml_file import parse_yaml
from kachaka_isaac_sim.scene.files.rewriting import rewrite

TYPED = """\
# Our ward.
version: 1
name: "病棟 #3"   # as on the door
walls:
- [[0,0],[8.0,0],[8,5]]   # outer
- - [4, 0]
  # up to the window
  - [4, 5]
doors:  # none yet
zones: []

locations:
  # by the sink
  - {id: A,  at: [1, 1]}  # first
  - name: Bed  # second
    id: B
    at: [2, 2]

# Shelves follow.
shelves: [
  {id: S, at: [3, 3]},  # the old one
  {id: T, at: [4, 3]}
]
"""


def changed(change, text=TYPED):
    values = parse_yaml(text, "")
    change(values)
    return rewrite(text, values)


def test_the_same_values_give_the_same_text():
    assert changed(lambda values: values["walls"][0][1].__setitem__(0, 8)) == TYPED


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda v: v["walls"][0][2].__setitem__(1, 5.5), "[8,5]]", "[8,5.5]]"),
        (
            lambda v: v["walls"].pop(),
            "- - [4, 0]\n  # up to the window\n  - [4, 5]",
            "  # up to the window",
        ),
        (lambda v: v["walls"][1].pop(0), "- - [4, 0]\n", "- \n"),
        (lambda v: v["walls"].append([[1, 2]]), "  - [4, 5]\n", "  - [4, 5]\n- [[1, 2]]\n"),
        (lambda v: v.update(doors=[{"id": "d"}]), "none yet\n", "none yet\n  - {id: d}\n"),
        (lambda v: v.update(zones=[{"type": "slope"}]), "zones: []", "zones:\n  - {type: slope}"),
        (lambda v: v["locations"].pop(0), "  - {id: A,  at: [1, 1]}  # first\n", ""),
        (
            lambda v: v["locations"].pop(),
            "  - name: Bed  # second\n    id: B\n    at: [2, 2]\n",
            "",
        ),
        (lambda v: v["locations"][1].pop("name"), "name: Bed  # second\n    ", ""),
        (lambda v: v["locations"][1].update(name="a: b"), "Bed", "'a: b'"),
        (
            lambda v: v["locations"][0].update(name="1"),
            "A,  at: [1, 1]",
            "A, at: [1, 1], name: '1'",
        ),
        (lambda v: v.update(wall_height=3), "3]}\n]\n", "3]}\n]\nwall_height: 3\n"),
    ],
)
def test_only_what_changed_is_written(change, old, new):
    assert changed(change) == TYPED.replace(old, new)


def test_an_entry_that_moves_while_its_neighbour_goes_keeps_its_comment():
    text = changed(lambda v: v.update(locations=[v["locations"][1] | {"at": [1, 1]}]))
    assert "  - name: Bed  # second\n    id: B\n    at: [1, 1]\n" in text
    assert "# first" not in text


def test_a_comment_inside_brackets_outlives_a_change_of_their_length():
    text = changed(lambda values: values["shelves"].pop())
    assert text.endswith("# the old one\nshelves: [{id: S, at: [3, 3]}]\n")


def test_line_ends_of_windows_stay():
    text = changed(lambda values: values.update(a=1), TYPED.replace("\n", "\r\n"))
    assert text == f"{TYPED}a: 1\n".replace("\n", "\r\n")


def test_an_alias_does_not_follow_its_changed_anchor():
    text = "a: &size [1, 2]  # big\nb: *size\n"
    assert rewrite(text, {"a": [1, 2], "b": [1, 2], "c": 3}) == f"{text}c: 3\n"
    assert rewrite(text, {"a": [1, 9], "b": [1, 2]}) == "a: &size [1, 9]  # big\nb: [1, 2]\n"


_TEXTS = st.sampled_from(["no", "1", "# x", "a\nb", "[", "棚", "- a", "<b>", "'\"", "null", "😀"])
_ENTRIES = st.fixed_dictionaries({"id": _TEXTS, "at": st.lists(st.floats(-9, 9), min_size=1)})


@settings(max_examples=10)
@given(st.data())
def test_any_edits_read_back_and_keep_the_comments_that_have_their_own_lines(data):
    values = copy.deepcopy(parse_yaml(TYPED, ""))
    for key in ("doors", "zones", "locations", "shelves"):
        kept = [each for each in values[key] or () if data.draw(st.booleans())]
        edited = [each | data.draw(st.just({}) | _ENTRIES) for each in kept]
        values[key] = [*data.draw(st.lists(_ENTRIES, max_size=1)), *edited, data.draw(_ENTRIES)]
    text = rewrite(TYPED, values)
    assert parse_yaml(text, "") == values
    assert all(line in text for line in TYPED.splitlines() if line.lstrip().startswith("#"))
