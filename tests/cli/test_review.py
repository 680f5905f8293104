"""`review`, in a real terminal."""

import os
import pty
import subprocess

from tests.support.terminal import Terminal
from tests.support.world import CAPTURE, CENTS, PAY

PLAIN = {"NO_COLOR": "1", "EDITOR": "sed -i.bak s/Two/Revised/"}


def test_one_key_for_each_memory(solo):
    memories = [solo.add(text, on=[CENTS]) for text in ("One", "Two", "Three", "Four", "Five", "Six")]
    solo.add("Fresh", on=[CAPTURE])
    solo.edit("src/pay.py", "100", "1000")
    terminal = Terminal(solo, "review", env=PLAIN)
    for key in "cra":
        terminal.answer("[q] quit", key)
    terminal.answer("Anchors", "src/pay.py::captur\n")
    terminal.answer("[q] quit", "a")
    terminal.answer("Anchors", "src/pay.py::capture docs/\n")
    for key in "fsq":
        terminal.answer("[q] quit", key)
    code, printed = terminal.finish()

    assert code == 0
    assert printed.count("+    return round(price * 1000)") == 6
    assert f"Did you mean {CAPTURE}?" in printed
    assert printed.endswith("1 confirmed, 1 revised, 1 re-anchored, 1 forgotten, 1 skipped. 2 left\n")
    after = [solo.api.get(memory) for memory in memories]
    assert [memory.state for memory in after] == ["fresh", "fresh", "fresh", "retired", "stale", "stale"]
    assert (after[1].text, after[2].on[0].anchor, after[2].about) == ("Revised", CAPTURE, ("docs",))


def test_a_conflict_is_settled_by_number_and_an_orphan_adopted(solo):
    memory = solo.add("Retry 3 times")
    for count in "456":
        solo.git("switch", "-qc", f"retry{count}", "main")
        solo.commit({f"{count}.txt": count})
        if count != "6":
            solo.api.revise(memory, f"Retry {count} times")
        else:
            solo.add("Orphaned")
    solo.git("switch", "-q", "main")
    solo.git("merge", "-q", "--no-edit", "retry4", "retry5")
    solo.git("branch", "-qD", "retry6")
    terminal = Terminal(solo, "review", env=PLAIN)
    terminal.answer("[2] keep text 2", "2")
    terminal.answer("[c] confirm", "c")
    assert terminal.finish()[1].endswith("1 revised, 1 confirmed. All done\n")
    assert solo.texts() == ["Orphaned", "Retry 4 times"]
    assert solo.mem("review").err == "Nothing to review\n"


def test_without_a_terminal_it_lists_what_path_and_author_select(solo):
    solo.add("Theirs", on=[CENTS])
    solo.git("config", "user.email", "me@example.com")
    solo.add("Mine", on=[CENTS])
    solo.add("Mine, elsewhere", on=["src/ledger.py"])
    solo.write({"src/pay.py": PAY.replace("100", "1"), "src/ledger.py": "x = 1\n"})
    assert [memory["text"] for memory in solo.json("review", "src/pay.py", "--mine")] == ["Mine"]
    listed = solo.mem("review", stdin="f")
    assert (listed.out.count("stale"), "in a terminal" in listed.err) == (3, True)


def test_it_asks_nothing_when_its_output_is_piped(solo):
    solo.add("Known", on=[CENTS])
    solo.edit("src/pay.py", "100", "1000")
    keyboard, stdin = pty.openpty()
    try:
        done = subprocess.run(
            ["git-mem", "review"], cwd=solo.path, stdin=stdin, capture_output=True, text=True, timeout=60, check=True
        )
    finally:
        os.close(keyboard)
        os.close(stdin)
    assert ("Known" in done.stdout, "[q] quit" in done.stdout) == (True, False)
