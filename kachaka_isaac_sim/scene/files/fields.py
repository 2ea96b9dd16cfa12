"""The values, and their limits, that the files of a site share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from kachaka_isaac_sim.config.values import name_problem, require

FINEST, COARSEST = 0.005, 0.25  # m a pixel
MOST_LOCATIONS, MOST_SHELVES = 2000, 200
FARTHEST = 10_000  # m from the origin


def _named(slashes: bool) -> AfterValidator:
    def check(text: str) -> str:
        problem = name_problem(text, slashes)
        require(not problem, problem)
        return text

    return AfterValidator(check)


Id = Annotated[str, _named(slashes=False)]
Name = Annotated[str, _named(slashes=True)]
Number = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Triple = tuple[Number, Number, Number]
Resolution = Annotated[float, Field(ge=FINEST, le=COARSEST)]
