"""A user's YAML file, whose every complaint names the file, the line and the key."""

import copy
import datetime
import difflib
import functools
import operator
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from kachaka_isaac_sim.config.messages import Place, broken_rule, dotted
from kachaka_isaac_sim.config.yaml_file import lookalike_in, parse_with_nodes, read_text
from kachaka_isaac_sim.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

Problem = tuple[Place, str]


class Document:
    _prefix: Place = ()

    def __init__(self, path: Path, text: str | None = None) -> None:
        """With a `text`, the file itself is not read."""
        self.path, self._text = path, read_text(path) if text is None else text
        self.values, self._root = parse_with_nodes(self._text, str(path))

    def as_model(self, model: type[Model]) -> Model:
        if self.values is None:
            raise InputError(f"{self.path}: it is empty, or holds only comments")
        while True:
            try:
                return model.model_validate(self.values)
            except ValidationError as error:
                if not sum(map(self._read_as_meant, error.errors())):
                    raise self.complaint(*first_complaint(error, model)) from None

    def within(self, place: Place) -> Self:
        """The same document, whose places count from there."""
        part = copy.copy(self)
        part._prefix = self.whole_place(place)
        return part

    def whole_place(self, place: Place) -> Place:
        return (*self._prefix, *place)

    def complaint(self, place: Place, problem: str) -> InputError:
        line = self.line_of(place)
        if odd := lookalike_in("".join(self._text.split("\n")[line - 1 : line]).partition("#")[0]):
            problem += f"; the line has {odd}"
        where = f"{self.path}, line {line}"
        return InputError(
            ": ".join(filter(None, (where, dotted(self.whole_place(place)), problem)))
        )

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Raises InputError for the first, if there is one."""
        for problem in problems:
            raise self.complaint(*problem)

    def beside(self, name: str) -> Path:
        """A file that the document names, perhaps with the separators of Windows."""
        path = self.path.parent / os.path.expanduser(name)  # noqa: PTH111 - Path's own can raise
        try:
            return path if path.exists() else self.path.parent / name.replace("\\", "/")
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot look for {name[:40]!r} ({error.strerror})"
            ) from None

    def line_of(self, place: Place) -> int:
        steps = [*self._nodes_to(self.whole_place(place))]
        return int(steps[-1][1].start_mark.line) + 1 if steps else 1

    def _nodes_to(self, place: Place) -> Iterator[tuple[str | int, Node, Node]]:
        """As far as the file has them: each step, the node that begins it, and its value's."""
        node = self._root
        for step in place:
            if isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
                first = node = node.value[step]
            elif isinstance(node, MappingNode) and (
                pairs := [pair for pair in node.value if pair[0].value == str(step)]
            ):
                first, node = pairs[-1]  # those that were merged in come first
            else:
                return
            yield step, first, node

    def _read_as_meant(self, error: ErrorDetails) -> bool:
        """A room may be named 101 or 007, and a type have a capital. Whether it mended a value."""
        steps, given = [*self._nodes_to(error["loc"])], error["input"]
        if not steps or not isinstance(node := steps[-1][2], ScalarNode):
            return False
        holder, key = self.values, steps[-1][0]
        try:
            holder = functools.reduce(operator.getitem, (step[0] for step in steps[:-1]), holder)
            is_that_one = holder[key] is given or holder[key] == given
        except LookupError:
            return False
        word = re.sub(r"[ -]", "_", node.value.lower())
        if error["type"] == "string_type" and isinstance(given, int | float | datetime.date):
            meant = node.value
        elif error["type"] in ("literal_error", "enum") and repr(word) in error["ctx"]["expected"]:
            meant = word
        else:
            return False
        if is_new := is_that_one and meant != given:
            holder[key] = meant
        return bool(is_new)


def first_complaint(error: ValidationError, model: type[BaseModel]) -> tuple[Place, str]:
    # A misspelt key also leaves one missing; and all else may be due to a later version.
    first = min(
        error.errors(), key=lambda p: (p["loc"] != ("version",), p["type"] != "extra_forbidden")
    )
    if first["type"] != "extra_forbidden":
        return first["loc"], broken_rule(first)
    valid = _keys_at(model.model_json_schema(), first["loc"][:-1])
    close = difflib.get_close_matches(str(first["loc"][-1]).lower(), valid, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the keys there are {', '.join(valid)}"
    return first["loc"], f"unknown key; {hint}"


def _keys_at(schema: dict[str, Any], place: Place) -> list[str]:
    node = schema
    for step in place:
        node = node["items"] if isinstance(step, int) else node["properties"][step]
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    return list(node["properties"])
