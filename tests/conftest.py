import os
import sys
from pathlib import Path

import pytest

from tests.support.environment import inherited_settings
from tests.support.world import World


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's git settings, editor, agents or repository, or that it runs in CI."""
    for name in inherited_settings():
        monkeypatch.delenv(name)
    # Otherwise each of the thousands of processes compiles gitmem again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[init]\n\tdefaultBranch = main\n[pull]\n\trebase = false\n[gc]\n\tauto = 0\n")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def solo(world):
    """A repository with the sample project and no remote."""
    return world.repository("solo")


@pytest.fixture
def alice(world):
    """A clone of the shared remote, after `git mem init`."""
    return world.clone("alice")


@pytest.fixture
def bob(world):
    return world.clone("bob")


@pytest.fixture
def carol(world):
    """A clone in which `git mem init` has not run."""
    return world.clone("carol", init=False)
