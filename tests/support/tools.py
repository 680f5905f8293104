"""What some tests need: a program that tests/install-tools.sh installs, or more time."""

import os
import shutil

import pytest

from tests.support.environment import IN_CI

slow = pytest.mark.skipif(not os.environ.get("EVERY_FAULT"), reason="slow; run: make test-unusual")


def require(tool):
    """Skip the test without it, except in CI, which must have every tool."""
    if not shutil.which(tool):
        give_up = pytest.fail if IN_CI else pytest.skip
        give_up(f"{tool} is not installed; see what this says: sh tests/install-tools.sh")
