"""The request at the end of an agent's turn."""

import json
import time

import pytest

from gitmem.agents.respond import respond
from tests.support.hooks import fire
from tests.support.world import CAPTURE, CENTS, GUARD, PAY, POST

CORRECTION = "No, never use pip here; always use uv, because the lock file depends on it"
LESSON = "Recording nothing is a good answer"


@pytest.fixture
def cents(solo):
    """A memory, in a session that has begun with `ask-at-end`."""
    solo.api.configure("ask-at-end", True)
    memory = solo.add("Prices are multiplied by 100", on=[CENTS])[:8]
    fire(solo, "SessionStart")
    prompt(solo)
    return memory


def prompt(solo, text="Go on with the work"):
    time.sleep(0.02)  # Files' times lag by a tick of the clock.
    fire(solo, "UserPromptSubmit", prompt=text)


def edit(solo, old="* 100", new="* 1000", *, where=None):
    where = where or solo
    where.edit("src/pay.py", old, new)
    fire(solo, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(where.path / "src/pay.py")})


def run(solo, command, event="PostToolUse"):
    fire(solo, event, tool_name="Bash", tool_input={"command": command}, error="Exit code 1" * ("Failure" in event))


def stop(solo, **fields):
    return fire(solo, "Stop", **{"stop_hook_active": False, **fields})


def test_an_edit_is_asked_about_once_with_its_lines(solo, cents):
    assert stop(solo) == ""
    edit(solo)
    asked = stop(solo)
    assert all(part in asked for part in (f"[{cents}]", "17: return round(price * 1000)", "answer to the user again"))
    assert LESSON not in asked
    prompt(solo)
    edit(solo, "* 1000", "* 10")
    assert stop(solo) == ""
    assert solo.api.stats().requests == {"stale": 1, "lesson": 0}
    assert "1 about stale memories" in solo.mem("stats").out


def test_nothing_is_asked_unless_this_user_turned_it_on(solo, cents):
    solo.api.configure("ask-at-end", None)
    solo.write({".gitmem.toml": "ask-at-end = true\n"})
    prompt(solo, CORRECTION)
    edit(solo)
    assert stop(solo) == ""


@pytest.mark.parametrize("tool", ["Bash", "mcp__serena__rename_symbol", "Agent"])
@pytest.mark.parametrize("commits", [False, True])
def test_an_edit_by_any_tool_counts_and_so_does_a_committed_one(solo, cents, tool, commits):
    solo.edit("src/pay.py", "* 100", "* 1000")
    if commits:
        solo.commit()
    fire(solo, "PostToolUse", tool_name=tool, tool_input={"command": "make fix"})
    assert cents in stop(solo)


def test_what_the_agent_settled_found_stale_or_merged_is_not_asked_about(solo):
    solo.api.configure("ask-at-end", True)
    solo.add("Rejects 0", on=[CAPTURE]), solo.add("Appends", on=[POST]), solo.add("Pinned", on=[CENTS], pinned=True)
    cents = solo.add("Rounds", on=[CENTS])
    solo.git("switch", "-qc", "other")
    solo.commit({"src/ledger.py": "BOOKS = []\n"})
    solo.git("switch", "-q", "main")
    solo.edit("src/pay.py", "<= 0", "< 0")
    fire(solo, "SessionStart")
    prompt(solo)
    solo.git("merge", "-q", "other")
    run(solo, "git merge other")
    edit(solo)
    solo.api.confirm(cents)
    assert stop(solo) == ""


def test_the_users_edit_between_turns_is_not_the_agents(solo, cents):
    solo.edit("src/pay.py", "* 100", "* 1000")
    prompt(solo)
    run(solo, "make")
    assert stop(solo) == ""


@pytest.mark.parametrize("tracked", [True, False])
def test_the_users_edit_between_two_sessions_is_not_the_agents(solo, tracked):
    solo.api.configure("ask-at-end", True)
    if not tracked:
        solo.git("rm", "-q", "--cached", "src/pay.py")
        solo.git("commit", "-qm", "Stop tracking it")
    cents, capture = solo.add("Multiplies by 100", on=[CENTS])[:8], solo.add("Rejects 0", on=[CAPTURE])[:8]
    fire(solo, "SessionStart", session="earlier")
    time.sleep(0.02)
    solo.edit("src/pay.py", "<= 0", "< 0")
    fire(solo, "SessionStart")
    prompt(solo)
    edit(solo)
    asked = stop(solo)
    assert [memory in asked for memory in (cents, capture)] == [True, False]


def test_the_users_edit_is_not_the_agents_even_in_the_same_file_or_after_a_request(solo, cents):
    capture, post = solo.add("Rejects 0", on=[CAPTURE])[:8], solo.add("Appends", on=[POST])[:8]
    prompt(solo, CORRECTION)
    assert LESSON in stop(solo)
    run(solo, "git mem list")
    stop(solo, stop_hook_active=True)
    time.sleep(0.02)
    solo.commit({"src/ledger.py": "BOOKS = []\n"})
    solo.edit("src/pay.py", "<= 0", "< 0")
    prompt(solo)
    edit(solo)
    asked = stop(solo)
    assert [memory in asked for memory in (cents, capture, post)] == [True, False, False]


def test_an_edit_counts_if_a_subagent_made_it_or_someone_else_committed_it(solo, cents):
    solo.edit("src/pay.py", "* 100", "* 1000")
    fire(solo, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/pay.py"}, agent_id="helper")
    solo.commit()
    assert cents in stop(solo)


def test_an_edit_counts_in_a_file_whose_move_is_not_committed(solo, cents):
    solo.git("mv", "src/pay.py", "src/money.py")
    prompt(solo)
    solo.edit("src/money.py", "* 100", "* 1000")
    fire(solo, "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/money.py"})
    assert cents in stop(solo)


def test_an_unfinished_merge_is_not_the_agents_edit_but_its_revert_is(solo, cents):
    solo.git("switch", "-qc", "other")
    solo.edit("src/pay.py", "* 100", "* 1000")
    solo.commit()
    solo.git("switch", "-q", "main")
    prompt(solo)
    solo.git("merge", "--no-ff", "--no-commit", "other")
    run(solo, "git merge --no-ff --no-commit other")
    assert stop(solo) == ""
    solo.commit()
    mills = solo.add("Gives mills", on=[CENTS])[:8]
    prompt(solo)
    solo.git("revert", "--no-edit", "other")
    run(solo, "git revert other")
    assert mills in stop(solo)


def test_memories_that_do_not_fit_the_request_are_named(solo, cents, monkeypatch):
    monkeypatch.setattr("gitmem.agents.upkeep._TOKENS", 170)
    memories = [
        cents,
        *(solo.add(text, on=[CENTS])[:8] for text in ("Rounds to even", "Takes a float", "Gives an int")),
    ]
    edit(solo)
    asked = stop(solo)
    assert all(part in asked for part in [*memories, "git mem show ID"])
    assert "git mem search" not in asked


def test_an_edit_in_a_worktree_is_asked_about_there(solo, cents, world):
    solo.git("worktree", "add", "-q", "../feature")
    edit(solo, where=type(solo)(world.root / "feature"))
    asked = stop(solo)
    assert cents in asked
    assert str(world.root / "feature") in asked


@pytest.mark.parametrize(
    ("client", "event", "second", "key"),
    [
        ("claude", "Stop", {"stop_hook_active": True}, "hookSpecificOutput"),
        ("codex", "Stop", {"stop_hook_active": True}, "reason"),
        ("gemini", "AfterAgent", {"stop_hook_active": True}, "reason"),
        ("cursor", "stop", {"loop_count": 1}, "followup_message"),
        ("copilot", "agentStop", {}, "reason"),
        ("opencode", "Stop", {}, "hookSpecificOutput"),
    ],
)
def test_each_client_is_asked_in_its_own_way_and_never_in_a_loop(solo, cents, client, event, second, key):
    def end(**fields):
        payload = {"session_id": "one", "cwd": str(solo.path), "hook_event_name": event, **fields}
        return respond(client, [], json.dumps(payload).encode())

    capture = solo.add("Rejects 0", on=[CAPTURE])[:8]
    edit(solo)
    assert cents in str(json.loads(end())[key])
    edit(solo, "<= 0", "< 0")
    assert end(**second) == ""
    prompt(solo)
    assert capture in end()


def test_a_correction_asks_for_a_lesson_and_the_next_has_to_wait(solo, cents, monkeypatch):
    prompt(solo, CORRECTION)
    assert LESSON in stop(solo)
    prompt(solo, CORRECTION)
    assert stop(solo) == ""
    monkeypatch.setattr("gitmem.agents.upkeep._SECONDS_BETWEEN_LESSONS", 0)
    asked = []
    for _ in range(3):
        prompt(solo, CORRECTION)
        asked.append(LESSON in stop(solo))
    assert asked == [True, True, False]


def test_a_command_that_passes_is_a_lesson_only_after_a_failure_and_an_edit(solo, cents):
    run(solo, "make test", "PostToolUseFailure")
    run(solo, "make test")
    assert stop(solo) == ""
    run(solo, "make test", "PostToolUseFailure")
    edit(solo, "RETRIES = 3", "RETRIES = 4")
    run(solo, "make test")
    assert "passed after your change" in stop(solo)


def test_a_repair_may_be_a_command_and_a_linters_complaint_is_none(solo, cents):
    for command, is_a_lesson in (("make lint", False), ("make test", True)):
        run(solo, command, "PostToolUseFailure")
        run(solo, "sed -i s/3/4/ src/pay.py")
        run(solo, command)
        assert (LESSON in stop(solo)) == is_a_lesson


def test_an_approach_given_up_is_found_in_the_end_of_the_transcript(solo, cents, tmp_path):
    def row(role, content):
        return json.dumps({"type": role, "sessionId": "one", "message": {"role": role, "content": content}})

    change = {"type": "tool_use", "id": "1", "name": "Edit", "input": {"file_path": str(solo.path / "src/pay.py")}}
    rows = [row("user", CORRECTION), *[row("assistant", "Done. " * 1000)] * 200, row("user", "Make capture faster")]
    transcript = tmp_path / "session.jsonl"
    transcript.write_text("\n".join([*rows, row("assistant", [change]), ""]))
    assert stop(solo, transcript_path=str(transcript)) == ""
    with transcript.open("a") as file:
        file.write(row("assistant", "The cache made no difference, so I reverted it.") + "\n")
    assert "gave an approach up" in stop(solo, transcript_path=str(transcript))


def test_an_agent_that_has_recorded_something_at_once_is_not_asked_for_a_lesson(solo, cents):
    prompt(solo, CORRECTION)
    solo.add("Use uv, never pip", kind="convention", via="agent")
    assert stop(solo) == ""


def test_an_undone_fix_is_to_be_told_to_the_user_and_not_confirmed(solo, cents):
    solo.edit("src/pay.py", GUARD, "")
    solo.commit()
    solo.commit({"src/pay.py": PAY}, "Refuse zero")
    fix = solo.add("A zero amount was charged", commit="HEAD")
    prompt(solo)
    edit(solo, GUARD, "")
    asked = stop(solo)
    assert (f"[{fix[:8]}]" in asked, "tell the user" in asked, "git mem confirm" in asked) == (True, True, False)
    prompt(solo)
    edit(solo)
    asked = stop(solo)
    assert (fix[:8] in asked, cents in asked) == (False, True)
