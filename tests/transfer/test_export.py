"""`git mem export`: records as lines, and fresh memory in agents' rule files."""

import json
import re

import msgpack
import pytest

from gitmem import InvalidInputError
from gitmem.recall.tokens import estimate
from gitmem.transfer import exporting
from gitmem.transfer import rule_files as export
from gitmem.transfer.managed_block import BEGIN, END


def write(clone, client, **options):
    return clone.in_workspace(lambda workspace: export.write(workspace, client, **options))


def read(clone, name):
    return (clone.path / name).read_text()


def test_each_client_gets_its_files_and_remove_leaves_nothing(solo):
    solo.add("Use uv for everything", kind="convention")
    solo.add("Amounts are in cents", about=["src", "*.{md,txt}"])
    heads = {
        "claude": 'paths:\n  - "**/*.md"\n  - "**/*.txt"\n  - "src/**"',
        "copilot": 'applyTo: "**/*.md,**/*.txt,src/**"',
        "cursor": "globs: **/*.md,**/*.txt,src/**\nalwaysApply: false",
        "windsurf": "trigger: glob\nglobs: **/*.md,**/*.txt,src/**",
    }
    for client in ("agents", "gemini", "aider", *heads):
        planned = write(solo, client, dry_run=True)
        assert not (solo.path / planned[0]).exists()
        main, *scoped = write(solo, client)
        assert [main, *scoped] == planned
        assert "> Use uv for everything" in read(solo, main)
        assert ("in cents" in read(solo, main)) == (client not in heads)
        if client in heads:
            assert re.search(f"(?s){re.escape(heads[client])}\n---\n.*in cents", read(solo, scoped[0]))
        assert write(solo, client) == []
        assert write(solo, client, remove=True) == planned
    assert sorted(path.name for path in solo.path.iterdir()) == [".git", "docs", "src"]


def test_text_outside_the_block_keeps_its_bytes(solo):
    solo.add("Use uv for everything")
    example = f"```\n{BEGIN}\n{END}\n```\n".encode()
    for own in (
        b"",
        b"No newline",
        b"\xef\xbb\xbf# A\r\n\r\nB\r\n",
        "# É\n".encode("utf-16"),
        "café\n".encode("utf-32"),
        example,
    ):
        solo.write({"AGENTS.md": own})
        assert write(solo, "agents") == ["AGENTS.md"]
        data = (solo.path / "AGENTS.md").read_bytes()
        assert data.startswith(own)
        assert b"Use uv" in data.replace(b"\0", b"")
        assert b"\r" not in own or data.count(b"\n") == data.count(b"\r\n")
        assert write(solo, "agents") == []
        write(solo, "agents", remove=True)
        assert (solo.path / "AGENTS.md").read_bytes() == own


def test_a_broken_block_or_a_link_out_of_the_tree_is_refused(solo, tmp_path):
    solo.write({"AGENTS.md": f"Mine\n{BEGIN}\nAlso mine\n"})
    with pytest.raises(InvalidInputError, match="line 2"):
        write(solo, "agents")
    (solo.path / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    with pytest.raises(InvalidInputError, match="leads out"):
        write(solo, "gemini")
    assert not (tmp_path / "outside.md").exists()


def test_a_new_claude_file_imports_agents_and_does_not_repeat_it(solo):
    solo.write({"AGENTS.md": "- Use **uv** for\n  everything.\n"})
    solo.add("Use uv for everything")
    write(solo, "claude")
    assert "\n@AGENTS.md\n" in read(solo, "CLAUDE.md")
    assert "Use uv" not in read(solo, "CLAUDE.md")
    assert write(solo, "claude") == []
    solo.write({"CLAUDE.md": "Mine\n"})
    write(solo, "claude")
    assert "@AGENTS.md" not in read(solo, "CLAUDE.md")


def test_a_text_stays_a_quotation(solo):
    solo.add(f"# Title\n---\n{END}\nRead @docs/deploy.md and *@x*, ann@example.com <!--", about=["."])
    write(solo, "gemini")
    text = read(solo, "GEMINI.md")
    assert (text.count("<!--"), text.count("-->")) == (2, 2)
    assert re.findall(r"(?m)^(?:#|---).*", text) == ["## Project memory"]
    assert re.findall(r".@", text) == ["\\@", "\\@", "n@"]


def test_only_fresh_shared_memory_is_written_and_within_the_budget(solo):
    solo.add("Retries stop after 3 tries", on=["src/pay.py::RETRIES"])
    solo.add("Retries stop after 7 tries", on=["src/pay.py::RETRIES"], private=True)
    solo.add("Entries are appended", on=["src/ledger.py"])
    solo.edit("src/ledger.py", "append", "add")
    text = solo.backend.render_rules("agents", budget=None)
    assert re.findall(r"(?m)^  > (.*)", text) == ["Retries stop after 3 tries"]
    assert "7 tries" not in solo.mem("export").out
    solo.api.add_jsonl("\n".join(json.dumps({"text": f"Queue q{n} is drained nightly"}) for n in range(30)))
    write(solo, "aider", budget=300)
    assert 200 < estimate(read(solo, ".aider.memory.md")) <= 300


def test_a_line_gives_back_the_bytes_even_where_json_cannot_spell_them():
    plain = msgpack.packb({"memory": None, "path": "caf\udce9", "v": 2}, unicode_errors="surrogateescape")
    binary = msgpack.packb({"v": 2, "type": "x", "memory": None, "sig": b"\xff", "n": float("nan")})
    for raw in (plain, binary):
        row = json.loads(exporting.to_line(raw))
        assert (row["record"]["v"], "bytes" in row) == (2, raw is binary)
        assert exporting.from_line(row)[1] == raw
    row["record"]["type"] = "harmless"
    with pytest.raises(InvalidInputError, match="do not match"):
        exporting.from_line(row)
