"""Makes a page follow the browser's language. Pages are written in English."""

import functools
import json
from importlib import resources

from kachaka_isaac_sim.config.yaml_file import parse_yaml
from kachaka_isaac_sim.error_codes import ErrorCode


@functools.cache
def translator() -> str:
    """A script for a page's head."""
    script, listed = (
        resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("translate.js", "ja.yaml")
    )
    phrases = {code.title_en: code.title_ja for code in ErrorCode} | parse_yaml(listed, "ja.yaml")
    return f"{script}followLanguage({json.dumps({'ja': phrases})});"
