"""The one place where users' YAML is read, and what it may expand to is bounded."""

import codecs
import re
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from kachaka_isaac_sim.errors import InputError

MAX_BYTES = 1_000_000
MOST_VALUES, DEEPEST = 200_000, 30  # once every alias is written out
_CHARACTERS_A_VALUE = 50  # a longer text counts as several
_LONGEST_NUMBER = 100  # characters

_TAG = "tag:yaml.org,2002:"
_KEY_TAGS = {f"{_TAG}{name}" for name in ("str", "int", "merge")}
_TAGS = _KEY_TAGS | {f"{_TAG}{n}" for n in ("float", "bool", "null", "timestamp", "seq", "map")}
_LOOKALIKE = "[\u00a0\u2000-\u200b\u202f\u3000\uff0c\uff1a]"
_AS_SYNTAX = re.compile(rf"(?:^|[-:,\[{{]) *{_LOOKALIKE}|^[ \w-]+\uff1a", re.ASCII)
_NAMES = {"\u3000": "full-width space", "\uff0c": "full-width comma", "\uff1a": "full-width colon"}


class Parsed(NamedTuple):
    values: Any
    root: Node | None  # it knows each value's line, and how it was typed


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}); check the path") from None
    if len(data) > most:
        raise InputError(f"{path}: larger than {most} bytes; is it the right file?")
    return data


def read_text(path: Path, most: int = MAX_BYTES) -> str:
    """A file's text, whether it was saved as UTF-8, with or without a BOM, or as UTF-16."""
    data = read_bytes(path, most)
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))


def parse_yaml(text: str, source: str) -> Any:
    """`source` names the text in error messages."""
    return parse_with_nodes(text, source).values


def parse_with_nodes(text: str, source: str) -> Parsed:
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _BoundedComposer
    try:
        root = yaml.compose(text)
        return Parsed(root and yaml.constructor.construct_document(root), root)
    except _RefusedError as error:
        raise InputError(f"{source}, line {error.args[1]}: {error.args[0]}") from None
    except MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, text, source)) from None
    except Exception as error:  # for an odd tag, escape or directive, the library raises anything
        detail = str(error).partition("\n")[0][:200]
        problem = f"a value, a tag, an escape or a directive cannot be read ({detail})"
        raise InputError(f"{source}: not valid YAML: {problem}") from None


def lookalike_in(line: str) -> str:
    """The name of a character that looks like YAML's space, comma or colon; or nothing."""
    if not (found := re.search(_LOOKALIKE, line)):
        return ""
    name = _NAMES.get(found[0]) or unicodedata.name(found[0]).lower()
    return f"a {name} (U+{ord(found[0]):04X})"


def _syntax_problem(error: MarkedYAMLError, text: str, source: str) -> str:
    mark = error.problem_mark or error.context_mark
    lines = text.split("\n")[: mark.line + 1] if mark else []
    for number, line in reversed([*enumerate(lines, 1)]):
        if found := _AS_SYNTAX.search(line.partition("#")[0]):
            return f"{source}, line {number}: {lookalike_in(found[0])}; type a plain one"
    problem = " ".join(str(error.problem).split())[:200]
    if "'\\t'" in problem:
        problem = "a tab; use spaces"
    elif problem.startswith("found duplicate key"):
        problem = problem.split(" with value")[0]  # the values that it quotes are not yet read
    elif lines and (odd := lookalike_in(lines[-1])):
        problem += f"; the line has {odd}"
    return f"{source}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {problem}"


class _RefusedError(Exception):
    """With the problem, and its line."""


class _BoundedComposer(Composer):
    """Counts each alias as all that it stands for, so nothing is built of a file that is vast."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self.warn_double_anchors = False
        self._count = self._level = 0
        self._sizes: dict[int, int] = {}  # of the nodes with an anchor

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.parser.peek_event(), self._count
        is_key, line = isinstance(parent, MappingNode) and index is None, event.start_mark.line + 1
        if self._level > DEEPEST:
            raise _RefusedError(f"it is nested more than {DEEPEST} deep", line)
        self._level += 1
        node = super().compose_node(parent, index)
        self._level -= 1
        if isinstance(event, AliasEvent):
            self._count += self._sizes.get(id(node), MOST_VALUES + 1)  # or it holds itself
        else:
            length = len(node.value) if isinstance(node, ScalarNode) else 0
            self._count += (not is_key) + length // _CHARACTERS_A_VALUE
            if event.anchor:
                self._sizes[id(node)] = max(self._count - before, 1)
        if self._count > MOST_VALUES:
            raise _RefusedError(f"it holds more than {MOST_VALUES} values", line)
        if problem := _tidy(node, is_key):
            raise _RefusedError(problem, line)
        return node


def _tidy(node: Any, is_key: bool) -> str:
    """Returns what is wrong with it, if anything."""
    tag = str(node.tag)
    if tag not in _TAGS and not (tag == f"{_TAG}value" and node.value == "="):
        return f"the tag {tag.replace(_TAG, '!!')[:40]} is not supported; remove it"
    if not isinstance(node, ScalarNode):
        return "a key should be a word, not a list or a mapping" if is_key else ""
    if tag not in (_KEY_TAGS if is_key else _TAGS):
        node.tag = f"{_TAG}str"
    if tag == f"{_TAG}int" and len(node.value) > _LONGEST_NUMBER:
        return f"a number has more than {_LONGEST_NUMBER} digits"
    if not node.value.isascii():
        try:  # JSON writes an emoji as two escapes
            node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            return "an escape stands for half a character"
    return "text must not hold the character NUL" if "\0" in node.value else ""
