"""Keys in JSON, TOML and YAML, and sections in Markdown."""

import json

import pytest

from gitmem.code.keys import MAX_KEYS
from gitmem.code.reader import CONFLICTED, parse
from gitmem.errors import NotFoundError

JSON = """\
{
  // Supported versions.
  "engines": {
    "node": ">=18"
  },
  "files": ["a", /* b */
    "//c",],
}
"""
TOML = """\
title = '''
[not.a.table]
'''
[tool.ruff] # Lint.
select = [
  "E",
  { a.b = 1.5 },
]

[[bin]]
"x y" = 1979-05-27 07:32:00Z
[[bin]]
[bin.env]
a = 1
[tool.mypy]
strict = true
"""
YAML = """\
base: &base
  image: app:1
  retries: 2

# Jobs.
web:
  <<: *base
  retries: 3
  run: |
    make

  ports:
    - !Ref port
    - [1,
       2]
copy: *base
"""
MARKDOWN = """\
---
# Not a heading
title: Deploy
---
# Deploying

## Staging
### Steps
Push.

## Production
### Steps
```sh
# Not a heading
```

Rollback
--------
Run *the* [script][s].

[s]: undo.sh
"""


def outline(ending, source):
    found = parse(f"a.{ending}", source.encode())
    assert not found.broken, source
    return found


def spans(ending, source):
    return {name: list(symbol.spans) for name, symbol in outline(ending, source).symbols.items()}


def changed(ending, source, old, new):
    before, after = (outline(ending, text).symbols for text in (source, source.replace(old, new)))
    return {name for name in before if name not in after or before[name].fingerprint != after[name].fingerprint}


def test_json_keys_have_their_lines():
    assert spans("jsonc", JSON) == {
        "engines": [(3, 5)],
        "engines.node": [(4, 4)],
        "files": [(6, 7)],
        "files.0": [(6, 6)],
        "files.1": [(7, 7)],
    }


def test_toml_keys_have_their_lines():
    assert spans("toml", TOML) == {
        "title": [(1, 3)],
        "tool": [(4, 8), (15, 16)],
        "tool.ruff": [(4, 8)],
        "tool.ruff.select": [(5, 8)],
        "tool.ruff.select.0": [(6, 6)],
        "tool.ruff.select.1": [(7, 7)],
        "tool.ruff.select.1.a": [(7, 7)],
        "tool.ruff.select.1.a.b": [(7, 7)],
        "bin": [(10, 14)],
        "bin.0": [(10, 11)],
        "bin.0.x y": [(11, 11)],
        "bin.1": [(12, 14)],
        "bin.1.env": [(13, 14)],
        "bin.1.env.a": [(14, 14)],
        "tool.mypy": [(15, 16)],
        "tool.mypy.strict": [(16, 16)],
    }


def test_yaml_keys_have_their_lines_and_those_that_they_borrow():
    found = spans("yml", YAML)
    assert found["base"] == [(1, 3)]
    assert found["web"] == [(6, 15), (1, 3)]
    assert found["web.image"] == [(2, 2)]
    assert found["web.run"] == [(9, 10)]
    assert found["web.ports.1"] == [(14, 15)]
    assert found["copy"] == [(16, 16), (1, 3)]


def test_an_anchored_value_changes_every_key_that_uses_it():
    assert changed("yml", YAML, "app:1", "app:2") == {"base", "base.image", "web", "web.image", "copy", "copy.image"}
    assert changed("yml", YAML, "retries: 2", "retries: 4") == {"base", "base.retries", "copy", "copy.retries"}


def test_several_yaml_documents_are_numbered():
    assert spans("yaml", "---\na: 1\n---\na: 2\n---\n") == {
        "0": [(2, 2)],
        "0.a": [(2, 2)],
        "1": [(4, 4)],
        "1.a": [(4, 4)],
    }


def test_nested_aliases_are_not_expanded():
    source = "k0: &k0 [seed]\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]\n" for n in range(80))
    assert len(outline("yaml", source).symbols) == MAX_KEYS
    assert "k80" in changed("yaml", source, "seed", "other")


def test_a_lock_file_keeps_its_shallow_keys_and_they_see_deep_changes():
    source = json.dumps({"packages": {f"p{n}": {"version": f"{n}.0"} for n in range(MAX_KEYS)}, "version": 3})
    assert len(outline("json", source).symbols) == MAX_KEYS
    assert changed("json", source, '"7.0"', '"7.1"') == {"packages", "packages.p7"}


@pytest.mark.parametrize(
    ("ending", "one", "other"),
    [
        ("json", '{"a": [1.50, "é/"]}', '{ // b\n"a" : [1.5, "\\u00e9\\/",],\n}'),
        ("json", "[2.5, 0.01, -100.0, 0.0]", "[25E-1, 1e-2, -1e+2, 0e5]"),
        ("toml", "a = {b = 0x10, c = 'd'}", '[a] # e\nb = 1_6\n"c" = """d"""'),
        ("yaml", "a: {b: [c, 1.2.3], d: ~, e: True}", "---\n'a': # f\n  b:\n  - \"c\"\n  - '1.2.3'\n  d:\n  e: true"),
        ("yaml", "a: b c", "a: >-\n  b\n  c\n"),
        ("yaml", "a: &x {k: 1}\nb: {<<: [*x, {k: 2}]}", "a: {k: 1}\nb: {k: 1}"),
        ("md", "# A\nb c *d* __e__.\n\n* f\n* g", "A\n=\n\nb\nc _d_\ne.\n\n- f\n\n- g\n"),
        ("md", "# A\n1. [b](c)\n2. d", "# A #\n1) [b][x]\n1) d\n\n[x]: c"),
        ("md", "# A\n|b|c|\n|-|-|\n|d|e|", "# A\n| b | c |\n| --- | --- |\n| d | e |"),
        ("md", "# A\n```sh\nb\n```", "# A\n~~~ sh\nb\n~~~"),
    ],
)
def test_spelling_does_not_count(ending, one, other):
    first, second = outline(ending, one), outline(ending, other)
    assert first.fingerprint == second.fingerprint
    assert [s.fingerprint for s in first.symbols.values()] == [s.fingerprint for s in second.symbols.values()]


VALUES = ["1", '"1"', "1.0", "true", '"true"', "[1]", "[[1]]", "[1, 2]", "[2, 1]", "[]", "{}", '""', '"a b"', '"a  b"']


@pytest.mark.parametrize(
    ("ending", "wrapper", "values"),
    [
        ("json", '{"a": %s}', [*VALUES, "null", '{"0": 1}', '{"b": 1, "c": 1}', '{"c": 1, "b": 1}']),
        (
            "json",
            '{"a": %s}',
            ["0.10000000000000000001", "0.1", "-0.1", "0.01", "1e2", "10e2", '"\\ud800"', '1, "a": 2', "2"],
        ),
        ("toml", "a = %s", [*VALUES, "2020-01-01", '"2020-01-01"']),
        (
            "yaml",
            "a: %s",
            [*VALUES, "", "no", "'no'", "1e3", "'1e3'", "3.1", "3.10", "b", "!Ref b", "!Sub b", "!X [1]"],
        ),
        ("yaml", "a: %s", ["|\n b\n c\n", ">\n b\n c\n", "|-\n b\n c\n", "!!python/object/apply:os.getcwd []"]),
        ("md", "# a\n%s", ["b", "c", "~~b~~", "`b`", "> b", "- b", "[b](c)", "[b](d)", "![b](c)", "## b", "<b>"]),
        ("md", "# a\n%s", ["`b c`", "`b  c`", "```\nb\n```", "```\n b\n```", "2*3*4", "234", "- b\n- c", "- b\n  - c"]),
    ],
)
def test_meaning_counts(ending, wrapper, values):
    assert len({outline(ending, wrapper % value).symbols["a"].fingerprint for value in values}) == len(values)


@pytest.mark.parametrize(
    ("ending", "source"),
    [
        *(("json", s) for s in (b"", b'{"a": 1', b'{"a" 1}', b"[1 2]", b"[,]", b"{} {}", b'["\xff"]', b'["\\x"]')),
        *(("toml", s) for s in (b"a = ", b"a = 1\na = 2")),
        *(("yaml", s) for s in (b"a: [", b"a: *b", b"a: &b [*b]", b"a:\n\tb: 1", b"a: \x01")),
        *(pytest.param(ending, b"[" * 50_000 + b"]" * 50_000, id=f"deep-{ending}") for ending in ("json", "yaml")),
        pytest.param("md", b">" * 200 + b" a", id="deep-md"),
    ],
)
def test_a_file_that_does_not_parse_is_compared_as_text(ending, source):
    found = parse(f"a.{ending}", source)
    assert (found.broken, found.symbols) == (True, {})
    assert found.fingerprint == parse("a.txt", source).fingerprint


def test_sections_have_the_shortest_name_that_tells_them_apart():
    assert spans("md", MARKDOWN) == {
        "Deploying": [(5, 21)],
        "Staging": [(7, 9)],
        "Staging.Steps": [(8, 9)],
        "Production": [(11, 15)],
        "Production.Steps": [(12, 15)],
        "Rollback": [(17, 21)],
    }


def test_a_section_includes_its_subsections_and_not_the_title_above_it():
    assert changed("md", MARKDOWN, "Push", "Pull") == {"Deploying", "Staging", "Staging.Steps"}
    assert changed("md", MARKDOWN, "# Deploying", "# Shipping") == {"Deploying"}
    assert changed("md", MARKDOWN, "# Deploying", "") == {"Deploying"}


def test_headings_that_nothing_tells_apart_are_one_section():
    assert changed("md", "## A\nb\n## A\nc\n## D", "b", "e") == {"A"}


def test_a_merge_conflict_does_not_cut_a_section_short():
    found = parse("a.md", b"## A\nb\n\n<<<<<<< HEAD\nc\n=======\nd\n>>>>>>> other\n")
    assert found.symbols["A"].fingerprint == CONFLICTED


@pytest.mark.parametrize(
    ("anchor", "source", "harmless", "real"),
    [
        ("package.json::engines.node", JSON, ('"a"', '"z"'), (">=18", ">=20")),
        ("tools.toml::tool.mypy.strict", TOML, ("a = 1", "a = 2"), ("true", "false")),
        ("ci.yml::web.image", YAML, ("make", "make all"), ("app:1", "app:2")),
        ("docs/deploy.md::Rollback", MARKDOWN, ("# Deploying", "# Shipping"), ("undo.sh", "redo.sh")),
        ("docs/deploy.md::Staging.Steps", MARKDOWN, ("Run", "Start"), ("Push", "Pull")),
    ],
    ids=["json", "toml", "yaml", "section", "subsection"],
)
def test_a_memory_goes_stale_only_with_its_own_part(solo, anchor, source, harmless, real):
    path = anchor.partition("::")[0]
    solo.commit({path: source})
    memory = solo.api.add("Known", on=[anchor])
    assert memory.on[0].anchor == anchor

    solo.write({path: "\ufeff" + source.replace(*harmless).replace("\n", "\r\n")})
    assert solo.api.get(memory.id).state == "fresh"
    solo.write({path: source.replace(*real)})
    assert solo.api.get(memory.id).state == "stale"


def test_a_repeated_title_asks_for_its_parent(solo):
    solo.commit({"deploy.md": MARKDOWN})
    with pytest.raises(NotFoundError, match="several") as raised:
        solo.api.add("Known", on=["deploy.md::Steps"])
    assert "deploy.md::Staging.Steps, deploy.md::Production.Steps" in raised.value.hint
