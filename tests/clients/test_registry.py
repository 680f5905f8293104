"""A client is one file and one line, and a hook pays for no other client."""

import json
import re
import shutil
from pathlib import Path

import pytest

import gitmem
from gitmem import clients

PAGE = Path(__file__).parents[2] / "docs/adding-a-client.md"


@pytest.fixture
def with_acme(tmp_path, monkeypatch):
    """Has `git mem` run from a copy of the package, with the file and the line that the docs show."""
    module, line = re.findall(r"(?ms)^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"))
    package = shutil.copytree(Path(gitmem.__file__).parent, tmp_path / "site/gitmem")
    (package / "clients/acme.py").write_text(module, encoding="utf-8")
    registry = package / "clients/__init__.py"
    registry.write_text(registry.read_text(encoding="utf-8").replace("\n}\n", f"\n    {line}}}\n", 1), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))


def test_the_documented_example_works_with_no_other_edit(solo, with_acme):
    solo.add("Use uv for everything", kind="convention")
    solo.add("Amounts are whole cents", kind="convention")
    solo.write({"ACME.md": "- Amounts are whole cents\n- Deploy only on weekdays\n"})

    solo.mem("setup", "acme")
    settings = json.loads((solo.path / ".acme/settings.json").read_text())
    assert "gitmem" in settings["mcpServers"]

    command = settings["hooks"]["Wake"][0]["hooks"][0]["command"]
    reply = json.loads(solo.run("sh", "-c", command, stdin=json.dumps({"hook_event_name": "Wake"})).out)
    assert "Use uv" in reply["note"]
    assert "whole cents" not in reply["note"]

    solo.mem("export", "--format", "acme", "--write")
    exported = (solo.path / "ACME.md").read_text()
    assert (exported.count("Use uv"), exported.count("whole cents")) == (1, 1)

    assert solo.json("import")["files"] == ["ACME.md"]
    assert "Deploy only on weekdays" in solo.texts()


@pytest.mark.parametrize("name", clients.NAMES)
def test_the_registry_agrees_with_each_client(name):
    client = clients.load(name)
    assert (name in clients.EXPORT_FORMATS) == (client.export is not None)
    assert client.setup.export in (None, *clients.EXPORT_FORMATS)


@pytest.mark.parametrize("name", clients.WITH_HOOKS)
def test_a_hook_imports_only_its_own_client_and_nothing_heavy(solo, name):
    program = f"""
import sys
before = set(sys.modules)
from gitmem.agents.respond import respond
respond({name!r}, [], b"")
print(*set(sys.modules) - before)
"""
    modules = set(solo.run("python", "-c", program).out.split())
    assert [other for other in clients.NAMES if f"gitmem.clients.{other}" in modules] == [name]
    assert modules & {"dataclasses", "pathlib", "tomlkit", "yaml", "gitmem.learn"} == set()
