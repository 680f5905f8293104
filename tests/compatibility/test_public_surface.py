"""The public surface may grow, but nothing that was released may be lost or changed."""

import pytest

from tests.compatibility.sections.outlines import key_paths
from tests.compatibility.sections.python_api import describe_signature
from tests.compatibility.snapshot import read_snapshot
from tests.compatibility.surface import SECTIONS, find_breaks, write_snapshot

RELEASED = read_snapshot()


@pytest.mark.parametrize("section", sorted(RELEASED.keys() | SECTIONS.keys()))
def test_the_released_surface_is_kept(world, section):
    current = SECTIONS[section](world)
    breaks = find_breaks(RELEASED.get(section, {}), current, (section,))
    if breaks:
        pytest.fail("\n".join(["This would break users of the last release:", *breaks]), pytrace=False)


def compare(released, current):
    return find_breaks(released, current, ("add",))


def test_a_lost_flag_is_reported_and_an_added_one_is_not():
    fewer = {"options": {"--on": {}}}
    more = {"options": {"--on": {}, "--pin": {}}}
    assert compare(more, fewer) == ["add > options: lost '--pin'"]
    assert compare(fewer, more) == []


def test_a_lost_nested_key_is_reported_and_an_added_one_is_not():
    fewer = key_paths({"on": [{"path": "pay.py"}]})
    more = key_paths({"on": [{"path": "pay.py", "line": 3}]})
    assert compare(more, fewer) == ["add: lost '.on[].line'"]
    assert compare(fewer, more) == []


def test_a_changed_value_is_reported():
    assert compare({"exit code": 1}, {"exit code": 2}) == ["add > exit code: was 1, is now 2"]
    assert compare({"default": 1}, {"default": True}) == ["add > default: was 1, is now True"]


def test_a_new_required_parameter_is_reported_and_an_optional_one_is_not():
    released = describe_signature(lambda text: None)
    with_required = describe_signature(lambda text, *, kind: None)
    with_optional = describe_signature(lambda text, kind=None: None)
    assert compare(released, with_required) == ["add > required: now includes 'kind'"]
    assert compare(released, with_optional) == []


def test_a_parameter_may_become_optional():
    assert compare(describe_signature(lambda text: None), describe_signature(lambda text="": None)) == []


def test_swapped_positional_parameters_are_reported():
    released = describe_signature(lambda source, target: None)
    swapped = describe_signature(lambda target, source: None)
    assert compare(released, swapped) == ["add > order: began with ['source', 'target'], is now ['target', 'source']"]


def test_rewriting_the_snapshot_only_ever_adds(tmp_path):
    file = tmp_path / "surface.json"
    file.write_text('{"commands": ["add"]}')
    write_snapshot({"commands": ["add", "list"]}, file)
    with pytest.raises(SystemExit, match="lost 'add'"):
        write_snapshot({"commands": ["list"]}, file)
    assert read_snapshot(file) == {"commands": ["add", "list"]}
