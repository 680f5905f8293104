"""What gitmem leaves in a clone, or reads from it: hooks, refs, settings and local files."""

import json
import re
from pathlib import Path

import yaml

import gitmem
from tests.compatibility.sections.outlines import key_paths
from tests.support.world import SOURCE_ROOT

# A later release recognises an installed script by its markers, and must answer the calls in it.
HOOK_FRAGMENTS = [
    "# gitmem hook:",
    "# End of the gitmem hook.",
    '-P -m gitmem hook "$@"',
    'git-mem hook "$@"',
    "hooks-before-gitmem",
]

TEAM_SETTINGS = """\
budget = 500
default-branch = "main"
model = "ignored"
extractor = "ignored"
report = false
sign = true
signers = "signers"
timeout = 5
"""
TEAM_TABLES = """\
[credentials]
patterns = { ticket = 'TICKET-[0-9]+' }
allow = ['TICKET-0000']

[properties]
owner = "string"
tier = { type = "number", values = [1, 2], description = "How critical it is" }
"""

# One exported record, so that a proposal can have the same target in every run.
FIXED_RECORD = Path(__file__).with_name("fixed-record.jsonl")


def collect_git_hooks(world):
    """Return the fragments of each script that `init` installs, and the entry for the pre-commit tool."""
    clone = world.clone("hooks")
    scripts = {}
    for path in (clone.path / ".git/hooks").iterdir():
        if path.suffix != ".sample":
            scripts[path.name] = [fragment for fragment in HOOK_FRAGMENTS if fragment in path.read_text()]
    described = {"scripts": scripts}

    for hook in yaml.safe_load((SOURCE_ROOT / ".pre-commit-hooks.yaml").read_text()):
        public = ("entry", "language", "pass_filenames", "always_run", "stages")
        described[f"pre-commit {hook['id']}"] = {key: hook.get(key) for key in public}
    return described


def collect_refs(world):
    """Return the refs and the git config that each way of sharing memory uses."""
    plain = world.clone("plain", init=False)
    on_branch = world.clone("on-branch", init=False)
    separate = world.clone("separate", init=False)
    memory_remote = world.bare("memory.git")
    separate.git("remote", "add", "memory", memory_remote.path)
    return {
        "init": _describe_sharing(plain, world.remote),
        "init --branch --no-hooks": _describe_sharing(on_branch, world.remote, branch=True, hooks=False),
        "init --separate": _describe_sharing(separate, memory_remote, remote="memory", separate=True),
    }


def _describe_sharing(clone, bare_remote, /, **init_options):
    settings_before = _git_config(clone)
    remote_refs_before = _ref_names(bare_remote)
    clone.api.init(**init_options)
    clone.add(f"Written in {clone.path.name}")
    clone.api.sync()
    settings = []
    for line in sorted(_git_config(clone) - settings_before):
        if line.startswith("gitmem.url="):
            line = "gitmem.url=<url>"
        settings.append(line)
    return {
        "git config": settings,
        "local refs": sorted(name for name in _ref_names(clone) if "memory" in name),
        "remote refs": sorted(_ref_names(bare_remote) - remote_refs_before),
        "repositories": sorted(path.name for path in clone.path.glob(".git/gitmem/*.git")),
    }


def _git_config(clone):
    return set(clone.git("config", "--local", "--list").out.splitlines())


def _ref_names(repository):
    return set(repository.git("for-each-ref", "--format=%(refname)").out.split())


def collect_settings(world):
    """Return each setting's default, where it can be set, and what the tables of .gitmem.toml do."""
    repository = world.repository("settings")
    api = repository.api
    described = {setting.key: {"default": setting.value} for setting in api.settings()}

    repository.write({".gitmem.toml": TEAM_TABLES})
    tables = {
        "credentials.patterns refuses": _is_refused(api.add, "See TICKET-1234"),
        "credentials.allow lets through": not _is_refused(api.add, "See TICKET-0000"),
        "properties accepts": not _is_refused(api.set, "src", {"owner": "payments", "tier": 1}),
        "properties checks types": _is_refused(api.set, "src", {"owner": 1}),
        "properties checks values": _is_refused(api.set, "src", {"tier": 3}),
    }

    repository.write({".gitmem.toml": TEAM_SETTINGS})
    for line in TEAM_SETTINGS.splitlines():
        key, value = line.replace('"', "").split(" = ")
        described[key]["source when in .gitmem.toml"] = api.settings(key)[0].source
        repository.git("config", f"gitmem.{key}", value)
        described[key]["source when also in git config"] = api.settings(key)[0].source
    return {"keys": described, "tables": tables}


def _is_refused(method, *arguments):
    try:
        method(*arguments)
    except gitmem.GitmemError:
        return True
    return False


def collect_outbox(world):
    """Return what `add` writes to the file that GITMEM_OUTBOX names, and whether it stores anything."""
    repository = world.repository("outbox")
    outbox = world.root / "outbox.jsonl"
    repository.mem("add", "Prices are rounded", "--on", "src/pay.py", env={"GITMEM_OUTBOX": str(outbox)})
    return {"keys": key_paths(json.loads(outbox.read_text())), "memories stored": len(repository.texts())}


def collect_proposal_ids(world):
    """Return the ids of fixed proposals. They name files in the inbox, by which a rejection is remembered."""
    repository = world.repository("proposals")
    repository.mem("import", FIXED_RECORD)
    [target] = repository.api.memories()
    new = gitmem.Proposal(text="Never use floats for money", kind="convention", evidence="No floats, ever")
    change = gitmem.Proposal(
        text="Deploys are made by a script",
        kind="attempt",
        why="It is quicker",
        on=("docs/deploy.md",),
        about=("docs",),
        tags=("deploy",),
        outcome="worked",
        action="revise",
        target=target.id,
    )
    new, change = repository.api.propose([new, change])
    inbox = repository.path / ".git/gitmem/inbox"
    stored = json.loads((inbox / "proposals" / change.id).read_text())
    repository.api.reject(new.id)
    return {
        "a new memory": new.id,
        "a change": change.id,
        "keys of a stored proposal": key_paths(stored),
        "marks of a rejection": sorted(path.name for path in (inbox / "decided").iterdir()),
    }


def collect_local_files(world):
    """Return the names under .git/gitmem after normal use, without the cache, and the keys of the usage log."""
    clone = world.clone("files")
    memory = clone.add("Use uv for everything", kind="convention")
    clone.add("My sandbox account is slow", private=True)
    clone.api.show(memory)
    clone.api.sync()
    proposals = [gitmem.Proposal(text="Never use floats for money"), gitmem.Proposal(text="Deploy on Mondays")]
    clone.api.reject(clone.api.propose(proposals)[0].id)
    for event in ("SessionStart", "SessionEnd"):
        payload = {"hook_event_name": event, "session_id": "one", "transcript_path": str(world.root / "one.jsonl")}
        clone.mem("hook", "claude", stdin=json.dumps(payload))

    folder = clone.path / ".git/gitmem"
    names = {path.name for path in folder.iterdir()} - {"cache"}
    for path in [*folder.glob("inbox/*/*"), *folder.glob("shared/*")]:
        names.add(re.sub(r"[0-9a-f]{16,}", "<hash>", path.relative_to(folder).as_posix()))
    usage = [json.loads(line) for line in (folder / "usage").read_text().splitlines() if line]
    return {"names": sorted(names), "keys of the usage log": key_paths(usage)}
