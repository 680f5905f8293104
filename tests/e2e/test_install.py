"""Real installations, away from the checkout. pip needs its package index for these."""

import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from tests.support.tools import slow
from tests.support.world import SOURCE_ROOT, Clone

# Read before a test hides them: pip finds its settings and its cache there.
FOR_PIP = {name: value for name, value in os.environ.items() if name == "HOME" or name.startswith("XDG_")}
FOR_PIP["GIT_CONFIG_GLOBAL"] = os.devnull

pytestmark = slow


@pytest.fixture
def source(world):
    """A repository holding a copy of the working tree."""
    copy = world.repository("source", files=None)
    for name in (".gitignore", "LICENSE", "Makefile", "README.md", "pyproject.toml"):
        shutil.copy(SOURCE_ROOT / name, copy.path)
    for name in ("docs", "gitmem", "hooks"):
        shutil.copytree(SOURCE_ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit()
    return copy


@pytest.fixture
def install(tmp_path, source, monkeypatch):
    """Installs into a new venv, removes the source, and leaves no other git-mem on PATH."""

    def into_venv(requirement):
        prefix = tmp_path / "venv"
        venv.create(prefix, symlinks=True)
        pip = (sys.executable, "-m", "pip", "--python", prefix / "bin/python", "--disable-pip-version-check")
        Clone(tmp_path).run(*pip, "install", "--quiet", "--no-compile", requirement, env=FOR_PIP)
        shutil.rmtree(source.path)
        others = [folder for folder in os.get_exec_path() if not Path(folder, "git-mem").exists()]
        monkeypatch.setenv("PATH", os.pathsep.join([str(prefix / "bin"), *others]))
        for name in ("MANPATH", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            monkeypatch.delenv(name, raising=False)
        return prefix

    return into_venv


def check_loop(place):
    played = place.run("sh", SOURCE_ROOT / "docs/demo.sh").out
    assert "That is the whole loop" in played


def check_manual(place):
    # Minimal images have a `man` that only prints an apology.
    if shutil.which("man") and place.run("man", "-w", "man", check=False).out.count("\n") <= 1:
        page = place.mem("--help", env={"MANPAGER": "cat", "MANWIDTH": "200"}).out
        assert "Memory for coding agents" in page


def test_wheel_built_from_the_sdist(source, install, solo):
    source.run(sys.executable, "-m", "build", env=FOR_PIP)  # It builds the sdist, and the wheel from that.
    (wheel,) = source.path.glob("dist/*.whl")
    prefix = install(wheel)
    check_loop(solo)
    assert (prefix / "share/man/man1/git-mem.1").read_bytes() == (SOURCE_ROOT / "docs/git-mem.1").read_bytes()
    check_manual(solo)


def test_git_url(source, install, solo, tmp_path, monkeypatch):
    prefix = install(f"git+{source.path.as_uri()}")
    check_loop(solo)
    check_manual(solo)
    assert "Linked" not in solo.mem("init").out

    # As `uv tool` leaves it: only a link to the program is on PATH. An earlier installation left its link too.
    program, page = tmp_path / "local/bin/git-mem", tmp_path / "local/share/man/man1/git-mem.1"
    for link, target in ((program, prefix / "bin/git-mem"), (page, tmp_path / "gone")):
        link.parent.mkdir(parents=True)
        link.symlink_to(target)
    monkeypatch.setenv("PATH", os.pathsep.join([str(program.parent), *os.get_exec_path()[1:]]))
    assert f"Linked the manual for `git mem --help` at {page}\n" in solo.mem("init").out
    assert page.exists()
    assert "Linked" not in solo.mem("init").out
    check_manual(solo)
