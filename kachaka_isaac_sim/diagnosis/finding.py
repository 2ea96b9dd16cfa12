"""A row of the doctor's table."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "missing", "FAILED", "n/a"]
    detail: str


def as_table(findings: Sequence[Finding]) -> str:
    """Markdown, which reads well both in a terminal and in a bug report."""
    width = max(len(finding.subject) for finding in findings)
    rows = [("Check", "Result", "Detail"), ("-" * width, "-" * 7, "-" * 6), *findings]
    return "\n".join(
        f"| {subject:{width}} | {verdict:7} | {' '.join(detail.replace('|', '/').split())} |"
        for subject, verdict, detail in rows
    )
