"""The main loop works the same when memory is kept in a repository of its own."""

import pytest

from tests.support.hooks import fire
from tests.support.world import CENTS


@pytest.fixture
def apart(world):
    """A clone whose memory goes to a second remote."""
    clone = world.clone("apart", init=False)
    clone.git("remote", "add", "notes", world.bare("notes.git").path)
    clone.api.init(remote="notes", separate=True)
    return clone


def test_memory_is_served_goes_stale_and_is_mended(apart):
    memory = apart.add("Halves round to even", on=[CENTS], kind="gotcha")
    assert [found.id for found in apart.api.search("halves")] == [memory]
    assert "Halves round" in apart.api.context(paths=["src/pay.py"]).text
    assert "Halves round" in fire(apart, "UserPromptSubmit", prompt="Why do halves round to even?")
    assert [found.id for found in apart.api.impact(CENTS).memories] == [memory]
    assert apart.api.map().files

    apart.git("switch", "-qc", "truncate")
    apart.edit("src/pay.py", "round(", "int(")
    apart.commit()
    assert "+    return int(price * 100)" in apart.api.get(memory).on[0].diff
    for stale in (apart.api.status().stale, apart.api.check().stale, apart.api.diff().stale, apart.api.review()):
        assert [found.id for found in stale] == [memory]
    assert list(apart.api.stats().stale) == [memory]

    apart.api.revise(memory, "Fractions are cut off")
    apart.git("switch", "-q", "main")
    assert apart.texts() == ["Halves round to even"]
    apart.git("merge", "-q", "--squash", "truncate")
    apart.commit()
    assert apart.texts() == ["Fractions are cut off"]
    assert apart.api.doctor() == []
    assert "memory" not in apart.refs()


def test_an_undone_fix_is_caught(apart):
    apart.edit("src/pay.py", "round(", "int(")
    apart.commit()
    fix = apart.add("Rounding up overcharged", on=[CENTS], kind="fix")
    apart.edit("src/pay.py", "int(", "round(")
    assert [found.id for found in apart.api.check().regressions] == [fix]
