"""The server stays where it was started, and still reads and writes in the work tree that the agent is in."""

import asyncio

import pytest

from gitmem.mcp.server import build
from tests.support.hooks import fire
from tests.support.world import CENTS, Clone

TEXT = "Thousandths are kept"


@pytest.fixture
def serve(monkeypatch):
    def serve(folder):
        monkeypatch.chdir(folder)
        server = build(None)

        def call(name, **arguments):
            result = asyncio.run(server.call_tool(name, arguments))
            return {"error": result.content[0].text} if result.is_error else result.structured_content

        return call

    return serve


@pytest.fixture
def tree(alice):
    """An agent's worktree inside the main one, with a change of its own."""
    alice.write({".git/info/exclude": ".claude\n"})
    alice.git("worktree", "add", "-q", ".claude/task", "-b", "task")
    tree = Clone(alice.path / ".claude/task")
    tree.edit("src/pay.py", "* 100", "* 1000")
    tree.commit()
    return tree


@pytest.mark.parametrize("sign", ["absolute path", "path through it", "cwd", "cwd below", "hook", "earlier call"])
def test_a_fact_is_tied_to_the_worktree_in_which_it_is_true(alice, tree, serve, sign):
    call = serve(alice.path)
    arguments = {
        "absolute path": {"on": f"{tree.path}/{CENTS}"},
        "path through it": {"on": f".claude/task/{CENTS}"},
        "cwd": {"cwd": str(tree.path)},
        "cwd below": {"cwd": str(tree.path / "src"), "on": "pay.py::to_cents"},
    }.get(sign, {})
    if sign == "hook":
        fire(alice, "SessionStart")
        assert f"`{tree.path}`, pass that path as `cwd`" in fire(tree, "UserPromptSubmit", prompt="Go on")
    if sign == "earlier call":
        call("context", cwd=str(tree.path))
    answer = call("remember", **{"text": TEXT, "on": CENTS} | arguments)
    assert (answer["on"], answer["work_tree"]) == ([CENTS], str(tree.path))
    assert (tree.state(answer["id"]), alice.state(answer["id"])) == ("fresh", "elsewhere")


def test_with_no_sign_a_write_asks_unless_it_makes_no_difference(alice, tree, serve):
    call = serve(alice.path)
    assert f"{alice.path} or {tree.path}" in call("remember", text=TEXT, on=CENTS)["error"]
    assert f"This is for the work tree `{alice.path}`" in call("context", task="cents")["text"]
    assert call("remember", text="Entries are appended", on="src/ledger.py")["work_tree"] == str(alice.path)
    assert serve(tree.path)("remember", text=TEXT, on=CENTS)["work_tree"] == str(tree.path)


def test_with_two_sessions_at_work_a_write_asks(alice, tree, serve):
    fire(alice, "SessionStart", session="one")
    fire(tree, "SessionStart", session="two")
    assert "Call again with `cwd`" in serve(alice.path)("remember", text=TEXT)["error"]


def test_from_a_folder_of_repositories(world, alice, bob, serve):
    alice.add("Use uv for everything", kind="convention")
    alice.add("Rounds", on=[CENTS])
    parent, call = Clone(world.root), serve(world.root)
    assert f"{alice.path} or {bob.path}" in call("search", query="rounds")["error"]
    assert "Rounds" in call("context", paths="alice/src/pay.py")["text"]
    assert "Make one call for each" in call("context", paths=["alice/src/pay.py", "bob/src/pay.py"])["error"]
    assert "Use uv" in fire(parent, "SessionStart")
    told = fire(parent, "PostToolUse", session="two", tool_name="Read", tool_input={"file_path": "alice/src/pay.py"})
    assert all(part in told for part in ("Rounds", "Use uv", f"`{alice.path}`"))


def test_in_the_worktrees_of_a_bare_clone(world, serve):
    top = world.root / "project"
    Clone(world.root).git("clone", "-q", "--bare", world.remote.path, top / ".bare")
    (top / ".git").write_text("gitdir: ./.bare\n")
    Clone(top).git("worktree", "add", "-q", "main")
    for key, value in (("user.name", "Dev"), ("user.email", "dev@example.com")):
        Clone(top).git("config", key, value)
    assert serve(top)("remember", text="Rounds", on=CENTS)["state"] == "fresh"
    assert "Rounds" in fire(Clone(top), "PostToolUse", tool_name="Read", tool_input={"file_path": "main/src/pay.py"})


def test_across_the_edge_of_a_submodule(world, solo, serve):
    library = world.repository("library", {"half.py": "def half(x):\n    return x / 2\n"})
    solo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    solo.commit()
    for key, value in (("user.name", "Dev"), ("user.email", "dev@example.com")):
        solo.git("-C", "lib", "config", key, value)
    call = serve(solo.path)
    assert call("remember", text="Gives a float", on="lib/half.py::half")["work_tree"] == str(solo.path / "lib")
    assert call("remember", text="Never edit it from here", about="lib")["about"] == ["lib"]
    assert "Make one call for each" in call("remember", text="Uses halves", on=[CENTS, "lib/half.py"])["error"]
    told = fire(solo, "PostToolUse", tool_name="Read", tool_input={"file_path": "lib/half.py"})
    assert all(part in told for part in ("Gives a float", "Never edit it"))
    assert "Never edit it" in fire(Clone(solo.path / "lib"), "SessionStart", session="two")


def test_a_path_that_begins_with_a_dot_starts_from_cwd(solo, serve):
    solo.commit({"pay.py": "LIMIT = 1\n"})
    call = serve(solo.path)
    for path, meant in (("./pay.py", "src/pay.py"), ("../pay.py", "pay.py"), ("pay.py", "pay.py")):
        stored = call("remember", text=f"Known by {path}", on=path, cwd=str(solo.path / "src"))
        assert [evidence.anchor for evidence in solo.api.get(stored["id"]).on] == [meant]


def test_a_session_in_a_subfolder_gets_its_rules(solo):
    solo.add("Never log amounts", kind="convention", about=["src"])
    solo.add("Keep modules short", kind="convention", about=["src/*.py"])
    solo.add("Write in English", kind="convention", about=["docs"])
    told = fire(Clone(solo.path / "src"), "SessionStart")
    assert [text in told for text in ("Never log", "Keep modules", "in English")] == [True, True, False]
    assert "Never log" not in fire(solo, "SessionStart", session="two")


@pytest.mark.parametrize("on", [CENTS, f'["{CENTS}"]', [CENTS, None], None, "null"])
def test_a_string_or_null_passes_for_a_list(solo, serve, on):
    assert serve(solo.path)("remember", text="`to_cents` rounds", on=on, tags=None, about="")["on"] == [CENTS]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"text": TEXT, "path": "src/pay.py"}, "Name code in `on`"),
        ({"text": " "}, "Send in `text`: One statement"),
        ({"text": "\u200b\n"}, "Send in `text`: One statement"),
        ({"text": TEXT, "kind": "rule"}, "'convention'"),
        ({"text": TEXT, "cwd": "/no/such/folder"}, "Give `cwd` as"),
    ],
)
def test_a_wrong_argument_stores_nothing_and_says_what_to_send(solo, serve, arguments, advice):
    assert advice in serve(solo.path)("remember", **arguments)["error"]
    assert solo.texts() == []
