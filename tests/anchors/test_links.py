"""Evidence that is named through a symbolic link."""

import pytest

import gitmem
from gitmem.anchors import parse
from gitmem.anchors.verify import Verifier
from tests.support.world import CENTS, PAY, texts


def link(clone, name, target):
    (clone.path / name).unlink(missing_ok=True)
    (clone.path / name).symlink_to(target)


@pytest.fixture
def linked(solo):
    link(solo, "docs/pay.py", "../lib/pay.py")
    link(solo, "lib", "src")
    solo.commit({"next/pay.py": PAY.replace("100", "1000")})
    return solo


def holds_at(clone, commit, memory):
    def judge(workspace):
        (anchor,) = workspace.find(memory)[0].content.on
        return Verifier(workspace.checkout.at(commit)).evidence(anchor, None).holds

    return clone.in_workspace(judge)


@pytest.mark.parametrize("named", ["docs/pay.py", "docs/pay.py::to_cents", "lib/pay.py:17"])
def test_it_follows_the_target_in_the_work_tree_and_in_commits(linked, named):
    memory = linked.add("Known", on=[named])
    assert holds_at(linked, "HEAD", memory)
    for path in (named.partition(":")[0], "src/pay.py"):
        assert texts(linked.api.context(paths=[path]).memories) == texts(linked.api.memories(path=path)) == ["Known"]
    linked.edit("src/pay.py", "100", "10")
    assert (linked.state(memory), holds_at(linked, linked.commit(), memory)) == ("stale", False)


def test_pointing_the_link_at_other_code_makes_it_stale_and_confirming_follows(linked):
    memory = linked.add("Known", on=["docs/pay.py::to_cents"])
    link(linked, "docs/pay.py", "../next/pay.py")
    linked.commit()
    assert memory[:8] in linked.mem("check", "HEAD~1..HEAD", check=False).out
    linked.api.confirm(memory)
    linked.edit("src/pay.py", "100", "10")
    assert linked.state(memory) == "fresh"
    (linked.path / "docs/pay.py").unlink()
    assert linked.state(memory) == "stale"


@pytest.mark.parametrize("target", ["../outside.py", "{tmp}/outside.py", ".git/config", "odd.py", "nothing.py"])
def test_a_link_that_leads_to_no_file_of_the_repository_is_only_its_text(solo, tmp_path, target):
    (tmp_path / "outside.py").write_text(PAY)
    link(solo, "odd.py", target.format(tmp=tmp_path))
    memory = solo.add("Known", on=["odd.py"])
    with pytest.raises(gitmem.InvalidInputError, match="leads to no file"):
        solo.add("Known", on=["odd.py::to_cents"])
    (tmp_path / "outside.py").write_text("")
    assert solo.state(memory) == "fresh"


def test_an_anchor_on_the_link_itself_holds_until_the_target_changes(linked, monkeypatch):
    with monkeypatch.context() as first_release:
        first_release.setattr(parse, "behind_link", lambda checkout, named: named)
        memory = linked.add("Known", on=["docs/pay.py"])
    linked.edit("src/pay.py", "RETRIES", "# A comment.\nRETRIES")
    assert linked.state(memory) == "fresh"
    linked.edit("src/pay.py", "100", "10")
    assert linked.state(memory) == "stale"
    linked.api.confirm(memory)
    assert linked.state(memory) == "fresh"


def test_a_link_that_git_checked_out_as_a_plain_file_is_followed(linked):
    linked.git("config", "core.symlinks", "false")
    (linked.path / "docs/pay.py").unlink()
    linked.git("checkout", "docs/pay.py")
    assert [one.anchor for one in linked.api.add("Known", on=["docs/pay.py::to_cents"]).on] == [CENTS]
