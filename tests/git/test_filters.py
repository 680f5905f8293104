"""Stored files get the work tree's verdict, whatever git does to them on the way in and out."""

import pytest

from tests.support.tools import require

SOURCE = 'VERSION = "$Id$ é"\n\n\ndef greet(name):\n    return VERSION + "à" + name\n\n\nLIMIT = 1\n'
SCRAMBLED = {"filter.x.clean": "base64", "filter.x.smudge": "base64 -d"}
ROT13 = dict.fromkeys(SCRAMBLED, "tr a-zA-Z n-za-mN-ZA-M")
LFS = {"filter.lfs.process": "git-lfs filter-process", "filter.lfs.required": "true"}


def configure(clone, settings):
    for key, value in settings.items():
        clone.git("config", key, value)


def ids(memories):
    return [memory.id for memory in memories]


@pytest.mark.parametrize(
    ("attributes", "settings", "encoding"),
    [
        ("filter=x", SCRAMBLED, "utf-8"),
        ("ident", {"core.autocrlf": "true"}, "utf-8"),
        ("working-tree-encoding=ISO-8859-1", {}, "latin-1"),
        ("filter=lfs", LFS, "utf-8"),
    ],
    ids=["driver", "ident and autocrlf", "encoding", "lfs"],
)
def test_commits_and_the_index_agree_with_the_work_tree(solo, attributes, settings, encoding):
    if settings is LFS:
        require("git-lfs")
    configure(solo, settings)
    solo.commit({".gitattributes": f"/app*.py {attributes}\n", "app.py": SOURCE.encode(encoding)})
    (solo.path / "app.py").unlink()
    solo.git("checkout", "app.py")

    def edit(old, new):
        solo.write({"app.py": (solo.path / "app.py").read_bytes().replace(old, new)})

    memories = [solo.add(f"Fact {n}", on=[on]) for n, on in enumerate(["app.py::VERSION", "app.py::greet", "app.py:5"])]
    edit(b"LIMIT = 1", b"LIMIT = 2")
    solo.git("add", "-A")
    assert not solo.api.check(staged=True).stale
    solo.commit()
    assert not solo.api.check("HEAD~..HEAD").stale
    assert [memory.state for memory in solo.api.memories(at="HEAD")] == ["fresh"] * 3

    edit(b"+ name", b"+ name.title()")
    solo.commit(message="Use titles")
    solo.commit(message="Later")
    assert set(ids(solo.api.check("HEAD~2..HEAD").stale)) == set(memories[1:])
    [evidence] = solo.api.show(memories[1]).on
    assert "-    return VERSION" in evidence.diff
    assert ([cause.subject for cause in evidence.causes], evidence.uncommitted) == (["Use titles"], False)

    solo.commit({"app.py": "LIMIT = 2\n", "app2.py": (solo.path / "app.py").read_bytes() + b"MORE = 1\n"})
    assert not solo.api.check("HEAD~..HEAD").stale


def test_a_commit_is_read_with_the_filter_that_it_had(solo):
    configure(solo, ROT13)
    solo.commit({"app.py": SOURCE})
    memory = solo.add("Polite", on=["app.py::greet"])
    commits = []
    for number, attributes in enumerate(["", "app.py filter=x\n", ""]):
        commits.append(solo.commit({".gitattributes": attributes, "app.py": f"{SOURCE}N = {'1' * (number + 1)}\n"}))
        assert [solo.api.memories(at=commit)[0].state for commit in commits] == ["fresh"] * len(commits)
    solo.commit({".gitattributes": "app.py filter=x\n", "app.py": SOURCE.replace("+ name", "+ name.title()")})
    assert "-    return VERSION" in solo.api.show(memory).on[0].diff


def test_what_a_clean_filter_leaves_out_is_taken_from_the_work_tree(solo):
    configure(solo, {"filter.x.clean": "sed s/à//"})
    solo.commit({".gitattributes": "app.py filter=x\n", "app.py": SOURCE})
    solo.add("Polite", on=["app.py::greet"])
    solo.commit({"app.py": f"{SOURCE}N = 1\n"})
    assert not solo.api.check("HEAD~..HEAD").stale


def test_an_undone_fix_is_caught_under_a_filter(solo):
    configure(solo, SCRAMBLED)
    solo.commit({".gitattributes": "app.py filter=x\n", "app.py": SOURCE})
    solo.commit({"app.py": SOURCE.replace("+ name", "+ name.title()")})
    fix = solo.add("Names had no capital", kind="fix", on=["app.py::greet"])
    solo.commit({"app.py": f"{SOURCE}N = 1\n"})
    assert ids(solo.api.check("HEAD~..HEAD").regressions) == [fix]


@pytest.mark.parametrize("commands", [["clean", "smudge"], ["process"]], ids=["clean and smudge", "process"])
def test_a_required_filter_that_is_not_installed_stops_nothing(solo, commands):
    solo.commit({".gitattributes": "app.py filter=x\n", "app.py": SOURCE})
    memory = solo.add("Polite", on=["app.py::greet"])
    solo.commit({"app.py": SOURCE.replace("+ name", "+ name.title()")})
    configure(solo, {"filter.x.required": "true"} | {f"filter.x.{name}": "not-installed" for name in commands})
    assert ids(solo.api.check("HEAD~..HEAD").stale) == [memory]
    solo.edit("app.py", "LIMIT = 1", "LIMIT = 2")
    assert ids(solo.api.check("HEAD~").stale) == [memory]
    assert solo.state(solo.add("Two", on=["app.py::LIMIT"])) == "fresh"


def test_the_lfs_filter_is_never_asked_for_a_stored_file(solo):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n".format
    solo.commit({".gitattributes": "app.py filter=lfs\n", "app.py": pointer("1" * 64)})
    memory = solo.add("Large", on=["app.py"])
    solo.commit({"app.py": pointer("2" * 64)})
    configure(solo, {"filter.lfs.smudge": "touch downloaded", "filter.other.smudge": "cat"})
    assert ids(solo.api.check("HEAD~..HEAD").stale) == [memory]
    assert not (solo.path / "downloaded").exists()
