"""`context` finds what some code calls in the same way as `impact` finds who calls it."""

from gitmem.git.process import Git
from gitmem.git.repo import Repo
from gitmem.graph.callees import callees
from gitmem.model.records import Anchor
from gitmem.operations.workspace import run_in_workspace

VIEW = "apps/web/view.py"
ORDERS = "packages/core/src/core/orders.py"
CALLER = {VIEW: "from core.orders import settle_order\n\ndef checkout(order):\n    settle_order(order)\n"}
CORE = {"packages/core/src/core/__init__.py": "", ORDERS: "def settle_order(order):\n    return order\n"}


def used_by(clone, path):
    def ask(workspace):
        return callees(workspace.checkout, [Anchor(path)], workspace.index.evidence_paths)

    return run_in_workspace(Repo(str(clone.path)), print, 5, ask)


def callers_of(clone, entity):
    return {caller.path for caller in clone.api.impact(entity).callers}


def record_git_commands(monkeypatch):
    commands = []
    attempt = Git.attempt

    def recording(self, *args, **options):
        commands.append(args)
        return attempt(self, *args, **options)

    monkeypatch.setattr(Git, "attempt", recording)
    return commands


def test_context_has_the_gotcha_of_a_callee_in_another_package_of_a_monorepo(world):
    clone = world.repository("code", CALLER | CORE)
    gotcha = clone.add("Settling twice charges twice", kind="gotcha", on=[f"{ORDERS}::settle_order"])
    assert callers_of(clone, f"{ORDERS}::settle_order") == {VIEW}
    assert [memory.id for memory in clone.api.context(paths=[VIEW]).memories] == [gotcha]


def test_a_distant_package_counts_once_it_is_tracked_and_until_it_has_a_namesake(world):
    clone = world.repository("code", CALLER)
    clone.write(CORE)
    assert (used_by(clone, VIEW), callers_of(clone, ORDERS)) == ({}, set())
    clone.git("add", "packages")
    assert (used_by(clone, VIEW), callers_of(clone, ORDERS)) == ({ORDERS: {"settle_order": True}}, {VIEW})
    clone.write({"other/core/__init__.py": ""})
    clone.git("add", "other")
    assert (used_by(clone, VIEW), callers_of(clone, ORDERS)) == ({}, set())


def test_an_ignored_file_does_not_hide_the_source_that_it_was_built_from(world):
    clone = world.repository("code", CALLER | CORE | {".gitignore": "/lib/\n"})
    clone.write({"lib/core/__init__.py": "", "lib/core/orders.py": CORE[ORDERS]})
    assert (used_by(clone, VIEW), callers_of(clone, ORDERS)) == ({ORDERS: {"settle_order": True}}, {VIEW})


def test_an_untracked_file_beside_the_importer_is_found(world):
    clone = world.repository("code", {"a.py": "from fresh.b import run\nrun()\n"})
    clone.write({"fresh/b.py": "def run(): ...\n"})
    assert (used_by(clone, "a.py"), callers_of(clone, "fresh/b.py")) == ({"fresh/b.py": {"run": True}}, {"a.py"})


def test_finding_callees_lists_the_index_once_and_never_the_work_tree(world, monkeypatch):
    clone = world.repository("code", CALLER | CORE | {"tool.py": "import os\nos.getcwd()\n"})
    commands = record_git_commands(monkeypatch)

    def listings(path):
        commands.clear()
        used_by(clone, path)
        return [command for command in commands if {"ls-files", "status"} & set(command)]

    assert listings("tool.py") == []
    assert listings(VIEW) == [("ls-files", "-z")]
    assert listings(VIEW) == []
