"""Gives a YAML text new values, and changes only the characters that stand for changed ones.

Loading and dumping would respace a hand-written file, and would drop the comments that follow a
deleted entry. So the parser only says where each value stands.
"""

import difflib
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events

from kachaka_isaac_sim.config.yaml_file import parse_yaml
from kachaka_isaac_sim.errors import InputError

_COMMENT = re.compile(r"(?<!\S)#.*")
_MOST_PAIRS = 10_000  # of changed entries, to be compared each with each


@dataclass
class _Node:
    event: Any
    start: int
    end: int
    children: list["_Node"] = field(default_factory=list)  # a mapping's keys and values in turn

    @property
    def is_block(self) -> bool:
        return bool(self.children) and not self.event.flow_style

    @property
    def pairs(self) -> dict[str, tuple["_Node", "_Node"]]:
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return {getattr(key.event, "value", ""): (key, value) for key, value in pairs}

    def leaves(self) -> Iterator["_Node"]:
        if not isinstance(self.event, events.CollectionStartEvent):
            yield self
        for child in self.children:
            yield from child.leaves()


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def rewrite(text: str, values: dict[str, Any]) -> str:
    """A list that has become empty may be left as a key with nothing under it."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    old = parse_yaml(text, "the layout")
    for without_aliases in (False, True):  # an alias would follow the anchor that was changed
        if without_aliases:
            text = _applied(text, _aliases_written_out(_tree(text), old))
        changed = _applied(text, _Rewriter(text).edits(_tree(text), old, values))
        try:
            if _plain(parse_yaml(changed, "")) == _plain(values):
                return changed.replace("\n", newline)
        except InputError:
            continue
    raise InputError("the change cannot be written into this file's YAML; make it in a text editor")


def block(key: str, value: Any, indent: int = 0) -> str:
    """A key's lines: a list has one for each of its entries."""
    head = f"{' ' * indent}{_inline(key)}:"
    if _is_table(value):
        return f"{head}\n{_entry_lines(value, indent + 2)}"
    return f"{head} {_inline(value)}\n"


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | dict)


def _entry_lines(entries: Sequence[Any], indent: int) -> str:
    return "".join(f"{' ' * indent}- {_inline(entry)}\n" for entry in entries)


def _inline(value: Any) -> str:
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = True, sys.maxsize
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump({"k": value}, stream)  # by itself, a text would be quoted for use outside brackets
    return stream.getvalue().strip().removeprefix("{k: ").removesuffix("}")


def _plain(value: Any) -> Any:
    """For comparing: 1.0 is 1, and an empty list is nothing."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_plain, value)] or None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _tree(text: str) -> _Node:
    open_nodes = [_Node(None, 0, 0)]
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionEndEvent):
            node = open_nodes.pop()
            node.end = node.children[-1].end if node.is_block else event.end_mark.index
        elif isinstance(event, events.NodeEvent):
            siblings, start = open_nodes[-1].children, event.start_mark.index
            node = _Node(event, start, start + len(text[start : event.end_mark.index].rstrip()))
            if node.start == node.end and isinstance(event, events.ScalarEvent) and siblings:
                # The parser puts a missing value at whatever comes next.
                colon = re.compile(r"[ \t]*:?").match(text, siblings[-1].end)
                node.start = node.end = colon.end() if colon else start
            siblings.append(node)
            if isinstance(event, events.CollectionStartEvent):
                open_nodes.append(node)
    return open_nodes[0].children[0]


def _applied(text: str, edits: Iterator[_Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _aliases_written_out(node: _Node, value: Any) -> Iterator[_Edit]:
    if isinstance(node.event, events.AliasEvent):
        yield _Edit(node.start, node.end, _inline(value))
    elif isinstance(value, dict):
        for key, (_, child) in node.pairs.items():
            yield from _aliases_written_out(child, value if key == "<<" else value.get(key))
    elif isinstance(value, list):
        for child, each in zip(node.children, value, strict=True):
            yield from _aliases_written_out(child, each)


class _Rewriter:
    def __init__(self, text: str) -> None:
        self._text = text

    def edits(self, node: _Node, old: Any, new: Any) -> Iterator[_Edit]:
        if _plain(old) == _plain(new):
            return
        is_same_kind = bool(node.children) and type(old) is type(new)
        if is_same_kind and node.is_block:
            yield from (self._mapping if isinstance(new, dict) else self._list)(node, old, new)
        elif is_same_kind and isinstance(new, dict) and node.pairs.keys() == new.keys():
            for key, (_, child) in node.pairs.items():
                yield from self.edits(child, old[key], new[key])
        elif is_same_kind and isinstance(new, list) and len(old) == len(new):
            for each in zip(node.children, old, new, strict=True):
                yield from self.edits(*each)
        else:
            above = self._line_start(node.start)
            if comments := self._comments(node, node.start, node.end):
                yield _Edit(above, above, "".join(f"{each.group()}\n" for each in comments))
            yield _Edit(node.start, node.end, " " * (node.start == node.end) + _inline(new))

    def _mapping(self, node: _Node, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Edit]:
        pairs, indent = node.pairs, self._column(node.children[0].start)
        for name, (key, child) in pairs.items():
            if name not in old:  # it merges another mapping in
                continue
            if name not in new:
                yield self._removal(node, key.start, child.end)
            elif _is_table(new[name]) and not old[name]:
                below = self._line_end(child.end)
                yield _Edit(self._text.index(":", key.end) + 1, child.end, "")
                yield _Edit(below, below, _entry_lines(new[name], indent + 2))
            else:
                yield from self.edits(child, old[name], new[name])
        below = self._line_end(node.end)
        for name, value in new.items():
            if name not in pairs and (name not in old or old[name] != value):
                yield _Edit(below, below, block(name, value, indent))

    def _list(self, node: _Node, old: list[Any], new: list[Any]) -> Iterator[_Edit]:
        dashes, after = [], node.start
        for child in node.children:
            gap = _COMMENT.sub(lambda found: " " * len(found[0]), self._text[after : child.start])
            dashes.append(after + gap.rindex("-"))
            after = child.end
        indent, below = self._column(dashes[0]), self._line_start(dashes[0])
        for was, now in _matched(old, new):
            if was is None:
                yield _Edit(below, below, _entry_lines([new[now or 0]], indent))
                continue
            child = node.children[was]
            below = self._line_end(child.end)
            if now is None:
                yield self._removal(child, dashes[was], child.end)
            else:
                yield from self.edits(child, old[was], new[now])

    def _removal(self, node: _Node, start: int, end: int) -> _Edit:
        """Comments at the ends of its lines go with it. Those on lines of their own stay."""
        text, first, last = self._text, self._line_start(start), self._line_end(end)
        lines = (
            text[self._line_start(c.start()) : c.end()] for c in self._comments(node, start, end)
        )
        kept = "".join(f"{line}\n" for line in lines if line.lstrip().startswith("#"))
        if not text[first:start].strip():
            return _Edit(first, last, kept)
        if not kept and re.compile(rf" {{{start - first}}}[^\s#]").match(text, last):
            return _Edit(start, last + start - first, "")  # the next key moves up to the dash
        return _Edit(start, last, f"\n{kept}")

    def _comments(self, node: _Node, start: int, end: int) -> list[re.Match[str]]:
        leaves = [leaf for leaf in node.leaves() if start <= leaf.start < end]
        starts, ends = [start, *(leaf.end for leaf in leaves)], [*(f.start for f in leaves), end]
        gaps = zip(starts, ends, strict=True)
        return [found for gap in gaps for found in _COMMENT.finditer(self._text, *gap)]

    def _line_start(self, index: int) -> int:
        return self._text.rfind("\n", 0, index) + 1

    def _line_end(self, index: int) -> int:
        return self._text.index("\n", index) + 1

    def _column(self, index: int) -> int:
        return index - self._line_start(index)


def _matched(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """The index that each entry had and has, in order. A changed one keeps its comments."""
    before, after = ([json.dumps(_plain(e), default=str) for e in each] for each in (old, new))
    for _, *spans in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        yield from _paired(before, after, range(*spans[:2]), range(*spans[2:]))


def _paired(
    before: Sequence[str], after: Sequence[str], were: range, are: range
) -> Iterator[tuple[int | None, int | None]]:
    if len(were) == len(are):
        yield from zip(were, are, strict=True)
    elif not 0 < len(were) * len(are) <= _MOST_PAIRS:
        yield from ((was, None) for was in were)
        yield from ((None, now) for now in are)
    else:
        was, now = max(
            ((was, now) for was in were for now in are),
            key=lambda pair: _likeness(before[pair[0]], after[pair[1]]),
        )
        yield from _paired(before, after, range(were.start, was), range(are.start, now))
        yield was, now
        yield from _paired(before, after, range(was + 1, were.stop), range(now + 1, are.stop))


def _likeness(one: str, other: str) -> float:
    """Shared texts, such as an id, count for more than shared numbers."""
    first, second = (set(re.findall(r'"[^"]*"|[-\d.]+', each)) for each in (one, other))
    return sum(3 if word.startswith('"') else 1 for word in first & second)
