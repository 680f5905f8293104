"""A name, path or value that a text cites makes it stale by leaving the repository, with or without evidence."""

import pytest

from tests.support.world import texts

SETTINGS = 'USE_LEGACY_TAX = True\nupload_limit = 4096\nERROR = "quota exceeded"\n'


@pytest.fixture
def shop(solo):
    solo.commit({"settings.py": SETTINGS, "scripts/seed.sh": "true\n", "CHANGES.md": SETTINGS})
    return solo


def add_unanchored(clone, text, **options):
    return clone.add(text, about=["."], **options)


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("Staging has USE_LEGACY_TAX off", "USE_LEGACY_TAX"),
        ("No order is taxed without USE_LEGACY_TAX", "USE_LEGACY_TAX"),
        ("To avoid rounding errors we keep USE_LEGACY_TAX on", "USE_LEGACY_TAX"),
        ("Never edit scripts/seed.sh", "scripts/seed.sh"),
        ("Never deploy without scripts/seed.sh", "scripts/seed.sh"),
        ("Don't run migrations before scripts/seed.sh", "scripts/seed.sh"),
        ("Avoid rounding errors by setting USE_LEGACY_TAX", "USE_LEGACY_TAX"),
        ("The upload limit is 4096", "4096"),
        ('Support sees "quota exceeded" daily', "quota exceeded"),
        ("Run scripts/seed.sh after a reset", "scripts/seed.sh"),
        ("Seeds live in `scripts`", "scripts"),
    ],
)
def test_what_is_cited_and_gone_contradicts_the_memory(shop, text, missing):
    memory_id = add_unanchored(shop, text)
    shop.git("switch", "-qc", "tidy")
    shop.git("rm", "-q", "scripts/seed.sh")
    shop.commit({"settings.py": "upload_limit = 1  # It was 4096, with USE_LEGACY_TAX.\n"})
    memory = shop.api.get(memory_id)
    assert (memory.state, memory.doubt, memory.missing) == ("stale", "contradicted", (missing,))
    assert texts(shop.api.check().stale) == texts(shop.api.diff().stale) == [text]
    assert shop.mem("check", "--strict", check=False).code == 1
    assert shop.api.confirm(memory_id)[0].state == "fresh"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Never use USE_LEGACY_TAX", {}),
        ("Read the tax from the region instead of `USE_LEGACY_TAX`", {}),
        ("Do not depend on `USE_LEGACY_TAX`", {}),
        ("Never enable USE_LEGACY_TAX", {}),
        ("Never hide rounding errors by setting USE_LEGACY_TAX", {}),
        ("New code must not read USE_LEGACY_TAX", {}),
        ("Nobody should set USE_LEGACY_TAX", {}),
        ("`USE_LEGACY_TAX` is deprecated, do not use it", {}),
        ("USE_LEGACY_TAX is banned in new code", {}),
        ("Turning USE_LEGACY_TAX on broke the totals", {"outcome": "failed"}),
        ("Staging has NEVER_HERE off", {}),
        ("The office is at number 4096", {}),
    ],
)
def test_what_is_forbidden_or_was_never_meant_may_go(shop, text, options):
    memory = add_unanchored(shop, text, **options)
    shop.commit({"settings.py": "upload_limit = 1\n"})
    assert shop.state(memory) == "fresh"


def test_a_name_or_a_file_that_has_only_moved_is_still_there(shop):
    name, file = add_unanchored(shop, "Staging has USE_LEGACY_TAX off"), add_unanchored(shop, "Run seed.sh daily")
    shop.git("mv", "scripts", "bin")
    shop.commit({"settings.py": "", "config.yaml": "USE_LEGACY_TAX: true\n"})
    assert (shop.state(name), shop.state(file)) == ("fresh", "fresh")
    shop.commit({"config.yaml": ""})
    assert texts(shop.api.diff("HEAD^").stale) == ["Staging has USE_LEGACY_TAX off"]


def test_a_name_that_is_not_committed_yet_does_not_look_gone_to_teammates(alice, bob):
    alice.write({"flags.py": "FAST_CHECKOUT = True\n"})
    memory = add_unanchored(alice, "Staging has FAST_CHECKOUT off")
    alice.mem("sync")
    bob.mem("sync")
    assert (alice.state(memory), bob.state(memory)) == ("fresh", "elsewhere")
    alice.commit()
    alice.git("push", "-q")
    bob.git("pull", "-q")
    assert bob.state(memory) == "fresh"


def test_contradicted_memories_come_first_in_every_queue(solo):
    solo.add("It rounds", on=["src/ledger.py::post_entry"])
    solo.add("It refuses with `ValueError`", on=["src/pay.py::Gateway.capture"])
    solo.git("switch", "-qc", "work")
    solo.edit("src/ledger.py", "len(book)", "None")
    solo.edit("src/pay.py", "ValueError", "TypeError")
    solo.commit()
    for queue in (solo.api.review(), solo.api.status().stale, solo.api.check().stale, solo.api.diff().stale):
        assert [memory.doubt for memory in queue] == ["contradicted", "touched"]


def test_status_counts_unchecked_facts_and_list_filters_them(solo):
    solo.add("The staging database is reset on Sundays")
    solo.add("Keep commits small")
    solo.add("It rounds", on=["src/pay.py::to_cents"])
    assert "Unchecked: 1 fresh fact" in solo.mem("status").out
    assert [memory["text"] for memory in solo.json("list", "--unchecked")] == [
        "The staging database is reset on Sundays"
    ]


def test_a_renamed_file_is_followed_unless_the_text_has_its_old_name(solo):
    silent, citing = (solo.add(text, on=["src/ledger.py"]) for text in ("It only appends", "ledger.py only appends"))
    solo.git("mv", "src/ledger.py", "src/book.py")
    assert (solo.state(silent), solo.api.get(citing).missing) == ("fresh", ("ledger.py",))


@pytest.mark.parametrize(
    ("source", "state"),
    [
        ('def tax():\n    """The tax.\n\n    USE_LEGACY_TAX was removed.\n    """\n', "stale"),
        ('"""USE_LEGACY_TAX was removed."""\n', "stale"),
        ('# A licence.\nclass Tax:\n    """USE_LEGACY_TAX was removed."""\n', "stale"),
        ('HELP = """\nOptions (all):\n"""\nUSE_LEGACY_TAX = 5\ndef f():\n    """Do it."""\n', "fresh"),
        ('QUERIES = {\n    "tax":\n        """SELECT USE_LEGACY_TAX"""\n}\n', "fresh"),
        ('QUERY = """\n    SELECT USE_LEGACY_TAX\n"""\n', "fresh"),
        ('def tax():\n    """The tax."""\n    return USE_LEGACY_TAX, """a"""\n', "fresh"),
    ],
)
def test_a_docstring_keeps_no_name_alive(shop, source, state):
    memory_id = add_unanchored(shop, "Staging has USE_LEGACY_TAX off")
    shop.write({"settings.py": source})
    assert shop.state(memory_id) == state
