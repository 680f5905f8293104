"""What every language must do. Each supplies a `Case` in `cases/`."""

import importlib
import random

import pytest

from gitmem.code.languages import LANGUAGES
from gitmem.code.reader import parse
from tests.code.languages.mutate import mutations

NAMES = [language.name for language in LANGUAGES if not language.is_data]


@pytest.fixture(params=NAMES)
def case(request):
    return importlib.import_module(f"tests.code.languages.cases.{request.param}").CASE


def fingerprints(case, source):
    outline = parse(case.path, source.encode())
    assert not outline.broken, source
    return outline.fingerprint, {name: symbol.fingerprint for name, symbol in outline.symbols.items()}


def test_it_finds_every_symbol(case):
    symbols = parse(case.path, case.source.encode()).symbols
    assert {name: symbol.kind for name, symbol in symbols.items()} == case.symbols


def test_restyling_changes_no_fingerprint(case):
    assert case.restyled != case.source
    assert fingerprints(case, case.restyled) == fingerprints(case, case.source)


def test_spelling_does_not_count(case):
    assert case.same
    for one, other in case.same:
        assert fingerprints(case, case.wrapper % one) == fingerprints(case, case.wrapper % other), (one, other)


def test_meaning_counts(case):
    assert case.different
    for one, other in case.different:
        (whole, symbols), (other_whole, other_symbols) = (fingerprints(case, case.wrapper % x) for x in (one, other))
        assert whole != other_whole, (one, other)
        assert symbols != other_symbols, (one, other)


def test_any_operator_literal_or_name_changes_the_anchors_around_it_and_no_others(case):
    source = case.source.encode()
    before = parse(case.path, source)
    changes = list(mutations(case.path, source))
    assert {change.sort for change in changes} == {"operator", "literal", "name"}
    for change in changes:
        after, line = parse(case.path, change.apply(source)), change.line(source)
        assert after.fingerprint != before.fingerprint, change
        for name, symbol in before.symbols.items():
            found = after.symbols.get(name)
            if any(first <= line <= last for first, last in symbol.spans):
                assert found is None or found.fingerprint != symbol.fingerprint, (name, line, change)
            elif found and not after.broken and name not in case.dependent:
                assert found.fingerprint == symbol.fingerprint, (name, line, change)


def test_cutting_code_out_of_an_anchor_never_crashes_and_is_never_fresh(case):
    source, draw = case.source.encode(), random.Random(0)
    symbol = parse(case.path, source).symbols[case.anchor]
    first, last = symbol.spans[0]
    inside = [change for change in mutations(case.path, source) if first <= change.line(source) <= last]
    for change in draw.choices(inside, k=30):
        damaged = source[: change.start - 1] + draw.choice([b"", b"\xff(", b'"', b"}}"]) + source[change.end + 1 :]
        found = parse(case.path, damaged).symbols.get(case.anchor)
        assert found is None or found.fingerprint != symbol.fingerprint, damaged


def test_an_anchor_lives_through_restyling_and_a_move_and_sees_a_rename(solo, case):
    solo.commit({case.path: case.source})
    name = case.anchor.rpartition(".")[2]
    memory = solo.api.add("Known", on=[f"{case.path}::{name}"])
    assert memory.on[0].anchor == f"{case.path}::{case.anchor}"

    solo.git("rm", "-q", case.path)
    solo.write({f"moved/{case.path}": "\ufeff" + case.restyled.replace("\n", "\r\n")})
    (evidence,) = solo.api.get(memory.id).on
    assert (evidence.state, evidence.now) == ("moved", f"moved/{case.path}::{case.anchor}")

    solo.write({case.path: case.source.replace(name, f"{name}2")})
    (solo.path / "moved" / case.path).unlink()
    (evidence,) = solo.api.get(memory.id).on
    assert (evidence.state, evidence.now) == ("renamed", f"{case.path}::{case.anchor}2")
