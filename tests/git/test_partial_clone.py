"""What a partial clone asks its remote for. `test_unusual_repositories.py` counts the connections."""

from gitmem.git.partial_clone import PartialGit
from gitmem.git.repo import Repo


def test_only_the_versions_that_are_missing_are_fetched(world):
    world.remote.git("config", "uploadpack.allowFilter", "true")
    author = world.clone("author", init=False)
    for number in range(3):
        author.commit({"notes.txt": f"Version {number}\n"})
    author.git("push", "-q")
    clone = world.clone("partial", "--filter=blob:none", init=False)
    first, second, checked_out = (author.rev(f"HEAD~{back}:notes.txt") for back in (2, 1, 0))
    packs = clone.path / ".git/objects/pack"
    before = set(packs.glob("*.idx"))

    PartialGit(Repo(str(clone.path)), wanted=list).fetch_files({"notes.txt": checked_out}, "notes.txt")

    [fetched] = set(packs.glob("*.idx")) - before
    listed = clone.git("verify-pack", "-v", fetched).out.splitlines()
    assert {line.split()[0] for line in listed if " blob " in line} == {first, second}
