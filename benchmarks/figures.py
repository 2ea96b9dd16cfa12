"""The table of measures that were taken in several rounds."""

import collections
import statistics
from collections.abc import Iterable, Iterator

Figures = Iterator[tuple[str, float]]


def print_table(rounds: Iterable[Iterable[tuple[str, float]]]) -> None:
    figures = collections.defaultdict(list)
    for measured in rounds:
        for title, value in measured:
            figures[title].append(value)
    print("| | Median | Range |\n|---|---|---|")
    for title, values in figures.items():
        spread = f"{min(values):.4g} to {max(values):.4g}"
        print(f"| {title} | {statistics.median(values):.4g} | {spread} |")
