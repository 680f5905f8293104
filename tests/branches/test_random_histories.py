"""Through any history, a corrected text is never served and a memory never vanishes.

`make test-histories` runs more teams, for longer.
"""

import os

import pytest

from tests.branches.random_team import Team

SEEDS = range(*map(int, os.environ.get("HISTORY_SEEDS", "0-2").split("-")))
STEPS = int(os.environ.get("HISTORY_STEPS", "12"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_team_sees_what_the_oracle_says(world, seed):
    team = Team(world, seed)
    for _ in range(STEPS):
        team.step()
    assert team.memories
