"""Cited lines are judged by what they do, wherever their function goes."""

import pytest

PYTHON = '''\
import os


class Job:
    def run(self, limit: int = 3) -> bool:
        prepare()
        total: int = count(limit)
        if total > 10:
            return False
        return finish(total)


QUERY = """
    SELECT id
    FROM jobs
    WHERE done
"""
'''
TYPESCRIPT = "export class Job {\n  private limit: number = 3\n  run(): number {\n    return this.limit * 2\n  }\n}\n"
TYPESCRIPT += "export function load(mode: 'a' | 'b') {}\n"
JAVA = "class Job {\n  int run(List<String> names) {\n    int total = names.size();\n    return total;\n  }\n}\n"
GO = "package job\n\nfunc Run(limit int32) int32 {\n\treturn limit * 2\n}\n"
GO += "\ntype Cfg struct {\n\tPort uint16\n}\n\nfunc (c *Cfg) Set() { c.Port = 1 }\n"
FILES = {"job.py": PYTHON, "job.ts": TYPESCRIPT, "Job.java": JAVA, "job.go": GO}


@pytest.fixture
def jobs(solo):
    solo.commit(FILES)
    return solo


@pytest.mark.parametrize(
    ("lines", "text", "old", "new", "state"),
    [
        ("job.py:5-9", "It gives up above ten", "limit: int = 3) -> bool", "limit: float = 3) -> None", "fresh"),
        ("job.py:5-9", "It gives up above ten", "total: int =", "total =", "fresh"),
        ("job.py:5-9", "It gives up above ten", "= 3", "= 4", "stale"),
        ("job.py:5-9", "The type of the limit is whole", "limit: int", "limit: float", "stale"),
        ("job.py:8-9", "It gives up above ten", "total > 10", "not total > 10", "stale"),
        ("job.py:10", "It ends by finishing", "        return finish", "            return finish", "stale"),
        ("job.py:1", "It needs that module", "import os", "import sys", "stale"),
        ("job.py:15", "It reads the jobs table", "SELECT id", "SELECT id, name", "fresh"),
        ("job.py:15", "It reads the jobs table", "FROM jobs", "FROM tasks", "stale"),
        ("job.ts:2", "Three at most", "private limit: number", "readonly #limit", "fresh"),
        ("job.ts:2", "The limit is private", "private limit", "public limit", "stale"),
        ("Job.java:3", "It counts the names", "int total", "final long total", "fresh"),
        (
            "job.ts:4",
            "It doubles",
            "    return this.limit * 2",
            "    if (DEBUG) {\n    return this.limit * 2\n}",
            "stale",
        ),
        ("job.ts:7", "It has two modes", "'a' | 'b'", "'a' | 'b' | 'c'", "stale"),
        ("job.go:8", "Ports go up to 65535", "uint16", "uint8", "stale"),
        ("job.go:11", "It changes the settings in place", "c *Cfg", "c Cfg", "stale"),
        ("job.go:3-4", "It doubles", "int32", "int64", "fresh"),
        ("job.go:3-4", "It overflows, being an int32", "int32", "int64", "stale"),
    ],
)
def test_types_modifiers_and_imports_count_only_if_the_text_speaks_of_them(jobs, lines, text, old, new, state):
    memory = jobs.add(text, on=[lines])
    jobs.edit(lines.partition(":")[0], old, new)
    assert jobs.state(memory) == state


def test_a_named_symbol_and_a_fix_still_notice_a_change_of_type(jobs):
    symbol = jobs.add("It doubles", on=["job.go::Run"])
    jobs.edit("job.go", "int32", "int64")
    fix = jobs.add("It no longer overflows", kind="fix", on=["job.go:3-4"])
    assert jobs.state(symbol) == "stale"
    jobs.edit("job.go", "int64", "int32")
    assert jobs.state(fix) == "stale"


def moved(source):
    return {"job.py": "import os\n", "lib/work.py": source}


@pytest.mark.parametrize(
    ("files", "now"),
    [
        ({"job.py": PYTHON.replace("def run", "def start")}, "job.py:8-9"),
        ({"job.py": PYTHON.replace("class Job", "\nclass Task").replace("prepare", "warm")}, "job.py:9-10"),
        (moved(PYTHON.replace("prepare", "warm")), "lib/work.py:8-9"),
        (moved(PYTHON.replace("def run", "def start")), "lib/work.py:8-9"),
        (moved(PYTHON.replace("class Job", "class Base").replace("prepare", "warm")), "lib/work.py:8-9"),
    ],
)
def test_lines_follow_their_function_through_a_move_or_a_rename(jobs, files, now):
    memory_id = jobs.add("It gives up above ten", on=["job.py:8-9"])
    jobs.commit(files)
    for _ in ("searched", "cached"):
        memory = jobs.api.get(memory_id)
        assert (memory.state, memory.on[0].now) == ("fresh", now)
    assert jobs.api.confirm(memory_id)[0].on[0].anchor == now
    jobs.edit(now.partition(":")[0], "> 10", "> 20")
    assert jobs.state(memory_id) == "stale"


def test_a_rename_matters_if_the_text_has_the_old_name(jobs):
    memory = jobs.add("`Job.run` gives up above ten", on=["job.py:8-9"])
    jobs.edit("job.py", "def run", "def start")
    assert (jobs.api.get(memory).doubt, jobs.api.get(memory).missing) == ("contradicted", ("run",))


def test_a_copy_that_was_there_all_along_is_no_move(jobs):
    jobs.commit({"other.py": PYTHON})
    memory = jobs.add("It gives up above ten", on=["job.py:8-9"])
    jobs.commit({"job.py": "import os\n"})
    assert jobs.state(memory) == "stale"


def test_a_call_inside_a_type_counts(solo):
    solo.commit({"api.py": "def wipe(user: Annotated[User, Depends(require_admin)]):\n    return erase()\n"})
    memory_id = solo.add("Only admins can wipe the data", on=["api.py:1-2"])
    solo.edit("api.py", "require_admin", "any_user")
    assert solo.state(memory_id) == "stale"
