"""The engines as test parameters, each marked with the suite that has it."""

import pytest

STAGE_ENGINES = [
    pytest.param("physx", marks=pytest.mark.physx),
    pytest.param("isaac", marks=pytest.mark.isaac),
]
ENGINES = ["mujoco", *STAGE_ENGINES]
