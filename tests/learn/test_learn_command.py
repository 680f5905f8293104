"""`git mem learn`: which sessions it reads, what it offers again, and what it refuses."""

import json
import re
from pathlib import Path

import pytest

from gitmem import Proposal
from tests.support.transcripts import claude_row, jsonl

FLOATS = "Never use floats for money."
BODIES = "Never log request bodies."
MOCKS = "Don't mock the database in tests."


def texts(found):
    return [one["text"] for one in found]


def session(path, *said, cwd="/project"):
    path.parent.mkdir(parents=True, exist_ok=True)
    turns = [(role, text) for one in said for role, text in (("user", one), ("assistant", "Understood."))]
    path.write_text(jsonl(claude_row(role, text, cwd=str(cwd)) for role, text in turns))
    return path


def held_in(folder, *said):
    project = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    return session(project / "one.jsonl", *said, cwd=folder)


@pytest.fixture
def extractor(solo, tmp_path):
    """Sets an extractor that gives an answer, and returns the file that collects its prompts."""

    def answer_with(answer):
        (tmp_path / "answer").write_text(answer if isinstance(answer, str) else json.dumps(answer))
        solo.git("config", "gitmem.extractor", f"cat >>'{tmp_path}/prompts'; cat '{tmp_path}/answer'")
        return tmp_path / "prompts"

    return answer_with


def test_all_reads_every_worktree_and_client_and_offers_nothing_twice(solo, tmp_path):
    linked = solo.path.parent / "linked"
    solo.git("worktree", "add", "-q", str(linked))
    held_in(solo.path, FLOATS)
    held_in(linked, BODIES)
    held_in(f"{solo.path}-other", "Always use tabs for indents.")
    solo.write({".aider.chat.history.md": f"# aider chat started at 1\n#### {MOCKS}\n# aider chat started at 2\n"})

    assert sorted(texts(solo.json("learn", "--all", "--dry-run"))) == [MOCKS, BODIES, FLOATS]
    assert solo.api.proposals() == []
    assert len(solo.json("learn", "--all")) == 3
    assert solo.json("learn", "--all") == []
    assert "3 proposals from before" in solo.mem("learn", "--all").err
    assert len(solo.json("learn", "--all", "--yes")) == 3
    assert solo.json("learn", "--all", "--yes") == []


def test_with_no_file_it_reads_the_latest_session(solo):
    assert "No agent's session was found" in solo.mem("learn").err
    held_in(solo.path, FLOATS)
    assert FLOATS in solo.mem("learn").out
    assert texts(solo.json("learn", "--yes")) == [FLOATS]


def test_a_folder_is_read_past_its_other_files_and_subagents(solo, tmp_path):
    session(tmp_path / "saved/deep/a.jsonl", FLOATS)
    (tmp_path / "saved/notes.md").write_text(BODIES)
    rows = [
        {"type": "session_meta", "payload": {"source": {"subagent": "review"}}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": MOCKS}},
    ]
    (tmp_path / "saved/child.jsonl").write_text(jsonl(rows))
    done = solo.mem("learn", tmp_path / "saved", "--json")
    assert texts(json.loads(done.out)) == [FLOATS]
    assert "notes.md" in done.err
    assert "subagent's transcript" in solo.mem("learn", tmp_path / "saved/child.jsonl", check=False).err


@pytest.mark.parametrize("content", [BODIES, '{"speaker": "me", "says": "hello"}', ""])
def test_a_file_that_names_no_speakers_is_refused_and_the_others_are_read(solo, tmp_path, content):
    (tmp_path / "odd.txt").write_text(content)
    done = solo.mem("learn", tmp_path / "odd.txt", session(tmp_path / "a.jsonl", FLOATS), check=False)
    assert done.code == 1
    assert "odd.txt cannot be learned from" in done.err
    assert [proposal.text for proposal in solo.api.proposals()] == [FLOATS]


def test_a_model_reads_each_message_once_even_if_the_session_moves_and_grows(solo, tmp_path, extractor):
    prompts = extractor([])
    session(tmp_path / "one/a.jsonl", FLOATS)
    solo.mem("learn", tmp_path / "one", "--with", "extractor")
    session(tmp_path / "two/b.jsonl", FLOATS, BODIES)
    solo.mem("learn", tmp_path / "one", tmp_path / "two", "--with", "extractor")
    assert [prompts.read_text().count(said) for said in (FLOATS, BODIES)] == [1, 1]


def test_a_session_with_an_unusable_answer_is_left_for_the_next_run(solo, tmp_path, extractor):
    for name, said in (("a", FLOATS), ("b", BODIES)):
        session(tmp_path / f"saved/{name}.jsonl", said)
    extractor("Sorry")
    assert solo.mem("learn", tmp_path / "saved", check=False).code == 1
    extractor([{"text": FLOATS, "kind": "convention", "evidence": FLOATS}])
    assert texts(solo.json("learn", tmp_path / "saved")) == [FLOATS]


def test_a_lesson_is_tied_to_its_deciding_lines_wherever_they_move(solo, tmp_path, extractor):
    solo.commit({"retry.py": "import time\n\nATTEMPTS = 5\nPAUSE = 2\n"})
    said = "The gateway bans us after five attempts."
    lesson = {"text": said, "kind": "fact", "evidence": said}
    gone = {**lesson, "text": "The gateway bans us.", "lines": [{"path": "retry.py", "code": "BANNED = True"}]}
    extractor([{**lesson, "lines": [{"path": "retry.py", "code": "ATTEMPTS=5"}]}, gone])
    done = solo.mem("learn", session(tmp_path / "a.jsonl", said), "--json")
    assert [one["on"] for one in json.loads(done.out)] == [["retry.py:3"]]
    assert "1 proposal about code that this checkout does not have" in done.err

    solo.commit({"retry.py": "import os\nimport time\n\nATTEMPTS = 5\nPAUSE = 2\n"})
    assert [proposal.on for proposal in solo.api.proposals()] == [("retry.py:4",)]
    (memory,) = solo.json("learn", "--yes")
    solo.edit("retry.py", "= 5", "= 9")
    assert solo.state(memory["id"]) == "stale"


def test_a_fact_whose_lines_changed_while_it_waited_is_not_accepted_unseen(solo):
    solo.commit({"retry.py": "ATTEMPTS = 5\n"})
    on = ("retry.py:1",)
    solo.api.propose([Proposal(text="Capture makes 5 attempts", on=on), Proposal(text=FLOATS, on=on)])
    solo.commit({"retry.py": "ATTEMPTS = 9\n"})
    assert "left waiting, as the code has changed" in solo.mem("learn", "--yes").err
    assert solo.texts() == [FLOATS]
    assert "its lines have changed since" in solo.mem("review").out
    assert "its lines have changed since" in solo.mem("review", "--prompt").out


def test_a_rule_is_not_offered_without_its_exception(solo, tmp_path):
    said = session(tmp_path / "one.jsonl", "Never push to main. Unless it is a hotfix.", FLOATS)
    assert texts(solo.json("learn", said, "--dry-run")) == [FLOATS]
