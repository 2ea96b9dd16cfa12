"""The one place where users' YAML is read."""

import codecs
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from kachaka_isaac_sim.errors import InputError

MAX_BYTES = 1_000_000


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


def parse_yaml(text: str, source: str) -> Any:
    """`source` names the text in error messages."""
    try:
        return YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{source}, line {mark.line + 1}" if mark else source
        problem = " ".join(str(error.problem).split())
        if "'\\t'" in problem:
            problem = "a tab; use spaces"
        elif problem.startswith("found duplicate key"):
            problem = problem.split(" with value")[0]  # the values that it quotes are not yet read
        raise InputError(f"{place}: not valid YAML: {problem}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path))
