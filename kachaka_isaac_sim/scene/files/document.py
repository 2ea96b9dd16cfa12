"""A user's YAML file, whose every complaint names the file, the line and the key."""

import copy
import difflib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, SequenceNode

from kachaka_isaac_sim.config.messages import Place, broken_rule, dotted
from kachaka_isaac_sim.config.yaml_file import parse_yaml, read_text
from kachaka_isaac_sim.errors import InputError

Model = TypeVar("Model", bound=BaseModel)

Problem = tuple[Place, str]

_MOST_VALUES = 200_000


class Document:
    _prefix: Place = ()

    def __init__(self, path: Path, text: str | None = None) -> None:
        """With a `text`, the file itself is not read."""
        self.path, self._text = path, read_text(path) if text is None else text
        self.values: Any = parse_yaml(self._text, str(path))
        # YAML's aliases can make a short file stand for billions of values.
        if any(count > _MOST_VALUES for count, _ in enumerate(_walk(self.values))):
            raise InputError(f"{path}: it holds more than {_MOST_VALUES} values")

    def as_model(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.values)
        except ValidationError as error:
            raise self.complaint(*first_complaint(error, model)) from None

    def within(self, place: Place) -> Self:
        """The same document, whose places count from there."""
        part = copy.copy(self)
        part._prefix = self.whole_place(place)
        return part

    def whole_place(self, place: Place) -> Place:
        return (*self._prefix, *place)

    def complaint(self, place: Place, problem: str) -> InputError:
        where = f"{self.path}, line {self.line_of(place)}"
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
        return path if path.exists() else self.path.parent / name.replace("\\", "/")

    def line_of(self, place: Place) -> int:
        node, line = YAML(typ="safe", pure=True).compose(self._text), 0
        for step in self.whole_place(place):
            if isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
                marked = node = node.value[step]
            elif isinstance(node, MappingNode) and step in (key.value for key, _ in node.value):
                marked, node = next(pair for pair in node.value if pair[0].value == step)
            else:
                break
            line = marked.start_mark.line
        return line + 1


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


def _walk(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value


def _keys_at(schema: dict[str, Any], place: Place) -> list[str]:
    node = schema
    for step in place:
        node = node["items"] if isinstance(step, int) else node["properties"][step]
        node = node.get("anyOf", [node])[0]
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    return list(node["properties"])
