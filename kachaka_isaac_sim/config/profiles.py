"""The names of the profiles. Each is a file in `config/profiles` that lies over those before it."""

from typing import Literal, get_args

Profile = Literal["spec", "measured", "field"]
PROFILES: tuple[str, ...] = get_args(Profile)
