"""Paths on a disk that ignores case or Unicode form. Elsewhere, an ignored hard link plays the other spelling."""

import json
import os

import pytest

from tests.support.world import PAY, texts

NFC, NFD = "src/caf\u00e9.py", "src/cafe\u0301.py"


def alias(clone, tracked, typed):
    if not (clone.path / typed).exists():
        (clone.path / typed).parent.mkdir(exist_ok=True)
        os.link(clone.path / tracked, clone.path / typed)
        clone.write({".git/info/exclude": f"/{typed}\n"})


@pytest.mark.parametrize(("tracked", "typed"), [("src/pay.py", "Src/Pay.py"), (NFC, NFD)])
def test_a_path_is_stored_and_looked_up_as_the_index_spells_it(solo, tracked, typed):
    solo.commit({tracked: PAY})
    alias(solo, tracked, typed)
    assert [one.anchor for one in solo.api.add("Known", on=[f"{typed}::to_cents"]).on] == [f"{tracked}::to_cents"]
    assert texts(solo.api.context(paths=[typed]).memories) == texts(solo.api.memories(path=typed)) == ["Known"]
    event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": f"{solo.path}/{typed}"}}
    assert "Known" in solo.run("git-mem", "hook", "claude", stdin=json.dumps(event)).out


@pytest.mark.parametrize("index_version", ["2", "4"])
def test_folders_globs_and_new_files_take_the_spelling_of_what_is_tracked(solo, index_version):
    solo.git("config", "core.ignorecase", "true")
    solo.git("update-index", "--index-version", index_version)
    typed = ["SRC", "Src/*.py", "Src/New.py", "DOCS/Deploy.MD", "Other/x.py"]
    spelled = solo.in_workspace(lambda workspace: [workspace.repo.spelled(path) for path in typed])
    assert spelled == ["src", "src/*.py", "src/New.py", "docs/deploy.md", "Other/x.py"]


def test_two_files_that_differ_only_in_case_stay_apart(solo):
    if (solo.path / "src/Pay.py").exists():
        pytest.skip("This disk cannot hold both")
    solo.git("config", "core.ignorecase", "true")
    solo.write({"src/Pay.py": "OTHER = 1\n"})
    assert solo.in_workspace(lambda workspace: workspace.repo.spelled("src/Pay.py")) == "src/Pay.py"


def test_evidence_follows_a_renaming_that_changes_only_case(solo):
    solo.git("config", "core.ignorecase", "true")
    solo.add("Known", on=["src/pay.py::to_cents"])
    solo.git("mv", "src/pay.py", "src/Pay.py")
    alias(solo, "src/Pay.py", "src/pay.py")
    assert texts(solo.api.context(paths=["src/Pay.py"]).memories) == ["Known"]
