"""Anchors that an earlier version of an adapter measured stay fresh for as long as their code stands."""

from tests.support.world import Clone

SCRIPT = '[ -z "$X" ] && X=1\nif ready; then Y=2; fi\n: "${Y:=3}"\n: "${Z:=4}"\n'


def test_guarded_bash_variables_of_the_release_stay_fresh_until_their_guard_changes(world, release):
    old = release.clone(world, "old")
    old.commit({"env.sh": SCRIPT})
    anchors = ("env.sh::X", "env.sh::Y", "env.sh:4")
    ids = [old.json("add", f"Fact {number}", "--on", anchor)["id"] for number, anchor in enumerate(anchors)]
    old.write({"env.sh": f"{SCRIPT}draft\n"})
    ids.append(old.json("add", "Its old file is lost", "--on", "env.sh::X")["id"])
    upgraded = Clone(old.path)
    upgraded.commit({"env.sh": f"{SCRIPT}final\n"})
    upgraded.git("prune", "--expire=now")
    assert [upgraded.state(memory) for memory in ids] == ["fresh"] * 4

    upgraded.commit({"env.sh": SCRIPT.replace("-z", "-n")})
    assert [upgraded.state(memory) for memory in ids[:3]] == ["stale", "fresh", "fresh"]
