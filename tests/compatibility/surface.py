"""The public surface of the installed gitmem as plain data, and its comparison with the released one.

At a release, add what is new to released-surface.json with:

    python -m tests.compatibility.surface

The data says by its form what may change:

- A dictionary may gain keys.
- A list may gain items, and its order does not count.
- A list under the key "required" may only lose items, since a new requirement breaks those who do not meet it.
- A list under the key "order" may only grow at its end, since callers depend on positions.
- Any other value must stay as it is.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tests.compatibility.sections import agents, clone, commands, exit_codes, json_output, mcp_server, python_api
from tests.compatibility.snapshot import SNAPSHOT, read_snapshot
from tests.support.world import World

SECTIONS = {
    "commands": commands.collect,
    "exit codes": exit_codes.collect,
    "json keys": json_output.collect,
    "python": python_api.collect,
    "mcp": mcp_server.collect,
    "agent setup": agents.collect_setup,
    "agent replies": agents.collect_replies,
    "rule files": agents.collect_rule_files,
    "git hooks": clone.collect_git_hooks,
    "refs": clone.collect_refs,
    "settings": clone.collect_settings,
    "outbox": clone.collect_outbox,
    "proposal ids": clone.collect_proposal_ids,
    "local files": clone.collect_local_files,
}


def find_breaks(released, current, path):
    """Return a sentence for each part of `released` that `current` has lost or changed incompatibly.

    `path` is the tuple of keys that lead to both values, starting with the name of their section.
    """
    place = " > ".join(path)
    same_type = type(released) is type(current)
    if same_type and isinstance(released, dict):
        return _dictionary_breaks(released, current, path)
    if same_type and isinstance(released, list):
        return _list_breaks(released, current, path)
    if same_type and released == current:
        return []
    return [f"{place}: was {released!r}, is now {current!r}"]


def _dictionary_breaks(released, current, path):
    breaks = []
    for key, value in released.items():
        if key in current:
            breaks += find_breaks(value, current[key], (*path, key))
        else:
            breaks.append(f"{' > '.join(path)}: lost {key!r}")
    return breaks


def _list_breaks(released, current, path):
    place = " > ".join(path)
    if path[-1] == "required":
        return [f"{place}: now includes {item!r}" for item in current if item not in released]
    if path[-1] == "order":
        if current[: len(released)] == released:
            return []
        return [f"{place}: began with {released!r}, is now {current!r}"]
    return [f"{place}: lost {item!r}" for item in released if item not in current]


def write_snapshot(current, file=SNAPSHOT):
    """Store `current` as the released surface. Exit without writing if that would drop or change anything."""
    breaks = find_breaks(read_snapshot(file), current, ("surface",))
    if breaks:
        sys.exit("\n".join([f"{file.name} was not written, since it may only grow:", *breaks]))
    file.write_text(json.dumps(current, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def collect_outside_pytest(collector):
    """Run a collector in a scratch folder, shielded from the developer's settings as conftest.py shields a test."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        home = root / "home"
        home.mkdir()
        (home / ".gitconfig").write_text("[init]\n\tdefaultBranch = main\n[pull]\n\trebase = false\n")
        environment = {
            "HOME": str(home),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(root),
        }
        with mock.patch.dict(os.environ, environment, clear=True):
            return collector(World(root))


if __name__ == "__main__":
    write_snapshot({name: collect_outside_pytest(collector) for name, collector in SECTIONS.items()})
    print(f"Wrote {SNAPSHOT}")
