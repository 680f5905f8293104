"""Recognising work in a history that lacks its commits: branch rule 2."""

import pytest

from gitmem.branches import sightings
from gitmem.git.history import Patch

LINES = [f"limit_{name} = {len(name)}000" for name in ("capture", "refund", "payout")]


def added(path, lines, blob="1" * 40):
    return Patch(path, None, blob, [f"+{line}".encode() for line in lines])


def shows_work(patches, signature):
    read = {patch.path: sightings.read_patch(patch) for patch in patches}
    return sightings.shows_work([sightings.sight(0, read, signature, reverse=False)], signature)


@pytest.fixture
def signature(solo):
    """That of two commits: the first adds two lines to a.py, and the last adds one to b.py."""
    base = solo.rev("HEAD")
    solo.commit({"a.py": f"{LINES[0]}\n{LINES[1]}\n"})
    tip = solo.commit({"b.py": f"{LINES[2]}\n"})
    return solo.in_workspace(lambda workspace: workspace.tracker.finder.signatures.of_range(base, tip))


def test_the_same_content_shows_the_work(signature):
    patches = [Patch(change.path, None, change.blob, []) for change in signature.changes]
    assert shows_work(patches, signature)
    assert not shows_work(patches[:1], signature)


def test_the_same_patch_shows_the_work_whatever_its_spacing(signature):
    squeezed = [line.replace(" ", "") for line in LINES]
    assert shows_work([added("a.py", squeezed[:2]), added("b.py", squeezed[2:])], signature)


def test_two_thirds_of_the_lines_show_the_work(signature):
    assert shows_work([added("a.py", LINES[:1]), added("b.py", LINES[2:])], signature)
    assert not shows_work([added("b.py", LINES[2:])], signature)


def test_a_stacked_branch_does_not_land_with_the_one_below_it(signature):
    assert not shows_work([added("a.py", LINES[:2])], signature)
