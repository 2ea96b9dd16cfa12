"""Puts pydantic's findings into a user's words."""

import reprlib
from collections.abc import Mapping, Sequence

from pydantic_core import ErrorDetails

Place = Sequence[str | int]  # the keys and indices that lead to a value


def dotted(place: Place) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]


def broken_rule(error: ErrorDetails) -> str:
    rule = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    rule = rule.replace("valid tuple", "list").replace("Tuple", "the list")
    if error["type"] == "missing":
        return "is missing"
    if error["input"] is None:
        return f"has no value; it {rule}" if rule.startswith("should") else "has no value"
    if error["type"] == "string_type":
        return "should be text; put it in quotes"
    if error["loc"] == ("version",):
        return "should be 1, the newest format that this release reads"
    if error["type"] in ("bool_parsing", "bool_type"):
        rule = "should be a valid boolean (true, false, on or off)"
    if error["type"] == "sequence_str" or rule == "should be an instance of Sequence":
        rule = "should be a list"
    if error["type"] == "model_type":
        rule = "should hold keys and values"
    if error["type"] in ("too_short", "too_long"):
        return rule.replace(" after validation", "")
    return (
        rule
        if isinstance(error["input"], Mapping)
        else f"{rule}, not {reprlib.repr(error['input'])}"
    )
