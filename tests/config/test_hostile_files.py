"""Whatever a file holds, it loads or is refused in one line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.hostile_files import READERS, mutated, outcome
from kachaka_isaac_sim.config.yaml_file import parse_yaml
from kachaka_isaac_sim.errors import InputError
from tests.layouts import write_layout


def multiplied(opening, closing):
    levels = (f"a{n}: &a{n} {opening}{f'*a{n - 1}, ' * 10}{closing}\n" for n in range(1, 10))
    return "a0: &a0 {k: 1}\n" + "".join(levels)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (multiplied("[", "]"), "line 6: it holds more than 200000 values"),
        (multiplied("{<<: [", "]}"), "more than 200000 values"),
        ("a: &a [*a]", "more than 200000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]", "more than 200000 values"),
        ("[" * 5000, "nested more than 30 deep"),
        ("a: !!pairs [k: 1]", "the tag !!pairs is not supported"),
        ("a: !!bool x", "a tag"),
        ('a: "\\UFFFFFFFF"', "an escape"),
        ('a: "\\ud800"', "half a character"),
        ('a: "x\\0"', "NUL"),
        ("%YAML 1.9\n---\na: 1", "a directive"),
        ("a: {[1]: 2}", "a key should be a word"),
        (f"a: 0x{'f' * 9000}", "more than 100 digits"),
    ],
    ids=lambda text: text[:20],
)
def test_odd_yaml_is_refused_with_its_cause(text, words):
    with pytest.raises(InputError, match=words):
        parse_yaml(text, "file")


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("furniture: [&a {at: [0, 0], size: [90, 90, 1]}" + ", *a" * 20 + "]", "m² of furniture"),
        ("  - &a [[0, 0], [0, 90], [90, 0], [0, 0]]\n" + "  - *a\n" * 200, "m of wall"),
    ],
    ids=["furniture", "walls"],
)
def test_a_short_layout_that_stands_for_a_vast_site_is_refused(tmp_path, more, words):
    with pytest.raises(InputError, match=words):
        READERS["layout"].read(write_layout(tmp_path, more))


def test_aliases_merges_and_escaped_emoji_still_work():
    text = 'a: &a {k: 1}\nb: {<<: *a, e: "\\ud83d\\ude00", 2027-04-01: 2}'
    assert parse_yaml(text, "file")["b"] == {"k": 1, "e": "😀", "2027-04-01": 2}


@pytest.mark.parametrize("reader", READERS)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_a_mutated_file_loads_or_is_refused(tmp_path_factory, reader, seed):
    folder = tmp_path_factory.mktemp("hostile")
    assert outcome(reader, mutated(reader, seed), folder) in ("loaded", "refused")


@pytest.mark.parametrize("reader", READERS)
def test_the_samples_that_are_mutated_are_sound(tmp_path, reader):
    assert outcome(reader, READERS[reader].sample(), tmp_path) == "loaded"
