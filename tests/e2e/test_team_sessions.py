"""Four things learned in one clone's sessions, and served in another, through the real command line."""

import json

from tests.support.hooks import fire
from tests.support.world import PAY

FIXED = "return round(price * 100)"
BROKEN = "return int(price * 100)"


class Session:
    """Writes a transcript as Claude Code does."""

    def __init__(self, clone, name):
        self.clone, self.name, self.rows = clone, name, []

    def say(self, role, content):
        place = {"sessionId": self.name, "cwd": str(self.clone.path), "uuid": f"{self.name}-{len(self.rows)}"}
        self.rows.append({"type": role, **place, "message": {"role": role, "content": content}})

    def user(self, text):
        self.say("user", text)

    def agent(self, text):
        self.say("assistant", [{"type": "text", "text": text}])

    def tool(self, name, given, output="", failed=False):
        call = f"toolu_{len(self.rows)}"
        self.say("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        self.say("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])

    def write(self, path, content):
        self.clone.write({path: content})
        self.tool("Write", {"file_path": str(self.clone.path / path), "content": content})

    def end(self):
        transcript = self.clone.path.parent / f"{self.name}.jsonl"
        transcript.write_text("".join(f"{json.dumps(row)}\n" for row in self.rows))
        assert fire(self.clone, "SessionEnd", session=self.name, as_process=True, transcript_path=str(transcript)) == ""


def choose_a_queue(session):
    session.user("checkout hangs when the mail server is slow, ideas?")
    session.agent("Receipts are sent during checkout. They could go through a queue.")
    session.user(
        "we decided to send receipts through a queue rather than direct calls, because a mail outage would "
        "otherwise fail paid orders"
    )
    session.write("src/receipts.py", "def send(queue, order):\n    queue.put(order)\n")


def meet_a_dangerous_file(session):
    session.user("tidy up the books code")
    session.write("src/ledger.py", "def post_entry(book, entry):\n    book.append(entry)\n")
    session.user(
        "wait, never edit that file without running the reconciliation, it can corrupt balances. dont push yet"
    )


def place_the_tests(session):
    session.user("write a test for refunds")
    session.agent("I'll put it beside the code.")
    session.user("no, tests live in tests/unit, not next to the source")
    session.write("tests/unit/test_refund.py", "def test_refund():\n    assert True\n")


def fix_the_rounding(session):
    session.user("why are some totals off?")
    session.tool("Bash", {"command": "pytest"}, "E   AssertionError: lost a cent on checkout\n1 failed", failed=True)
    session.agent("The cause is that to_cents() truncates the product instead of rounding, so 0.29 becomes 28.")
    session.write("src/pay.py", PAY)
    session.tool("Bash", {"command": "pytest"}, "2 passed")


def test_what_one_clone_learns_is_served_in_another(alice, bob):
    alice.commit({"src/pay.py": PAY.replace(FIXED, BROKEN)})
    for scene in (choose_a_queue, meet_a_dangerous_file, place_the_tests, fix_the_rounding):
        session = Session(alice, scene.__name__)
        scene(session)
        session.end()
    learned = alice.json("learn", "--yes")
    assert sorted(memory["kind"] for memory in learned) == ["convention", "convention", "decision", "fix"]
    alice.commit()
    alice.git("push")
    bob.git("pull")

    told = fire(
        bob, "UserPromptSubmit", session="queue", as_process=True, prompt="send the receipts straight from checkout"
    )
    assert "through a queue rather than direct calls" in told
    assert "a mail outage" in told

    reading = {"tool_name": "Read", "tool_input": {"file_path": str(bob.path / "src/ledger.py")}}
    told = fire(bob, "PostToolUse", session="ledger", as_process=True, **reading)
    assert "Never edit src/ledger.py without running the reconciliation" in told
    assert "push yet" not in told

    assert "Tests live in tests/unit" in fire(
        bob, "UserPromptSubmit", session="tests", as_process=True, prompt="add tests for capture"
    )

    bob.git("switch", "-c", "simplify")
    bob.commit({"src/pay.py": PAY.replace(FIXED, BROKEN)})
    failing = {
        "tool_input": {"command": "pytest"},
        "tool_response": {"stdout": "AssertionError: lost a cent on checkout"},
    }
    assert "truncates the product" in fire(
        bob, "PostToolUse", session="fix", as_process=True, tool_name="Bash", **failing
    )
    checked = bob.mem("check", check=False)
    assert checked.code == 1
    assert "undoes a fix" in checked.out
    assert "truncates the product" in checked.out
