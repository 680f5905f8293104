"""Adding an item to a YAML setting and taking it out, with all comments and layout kept."""

import json
import re
from collections.abc import Sequence

import yaml

from gitmem.agents.setup import line_endings
from gitmem.clients.settings import YamlItemEdit

_LINE_END = r"[ \t]*(\r\n?|\n)"


def add(edit: YamlItemEdit, text: str) -> str:
    """Return a text with the item first in its setting, unless it is there."""
    setting = _find_setting(text, edit.key)
    values = _values(setting)
    if edit.item in values:
        return text
    if setting is None:
        edited = line_endings.append(text, f"{edit.key}: [{edit.item}]\n")
    elif isinstance(setting, yaml.SequenceNode):
        edited = _prepend_to_list(text, setting, edit.item)
    else:
        edited = _replace_with_list(text, setting, edit.item)
    if _values(_find_setting(edited, edit.key)) != [edit.item, *values]:
        raise ValueError(f"{edit.key} is written in a way that cannot be added to")
    return edited


def remove(edit: YamlItemEdit, text: str) -> str:
    """Return a text without the item, and without the setting if that was its only one."""
    setting = _find_setting(text, edit.key)
    items = _items(setting)
    ours = next((item for item in items if item.value == edit.item), None)
    if setting is None or ours is None:
        return text
    before = text[: ours.start_mark.index]
    after = text[ours.end_mark.index :]
    if len(items) == 1:  # Drop all from the key to the end of the line, with any closing bracket.
        return before[: before.rindex(edit.key)] + re.sub(rf"\A(\s*\])?{_LINE_END}?", "", after)
    if text[setting.start_mark.index] == "[":  # Drop the comma that follows.
        return before + re.sub(r"\A\s*, ?", "", after)
    # Drop the item's whole line, from its indent and dash.
    return re.sub(r"[ \t]*-\s+\Z", "", before) + re.sub(rf"\A{_LINE_END}", "", after)


def _prepend_to_list(text: str, setting: yaml.SequenceNode, item: str) -> str:
    start = setting.start_mark.index
    if setting.flow_style:
        inside_bracket = start + 1
        comma = ", " if setting.value else ""
        return f"{text[:inside_bracket]}{item}{comma}{text[inside_bracket:]}"
    indent = " " * setting.start_mark.column
    return f"{text[:start]}- {item}{line_endings.used_in(text)}{indent}{text[start:]}"


def _replace_with_list(text: str, setting: yaml.Node, item: str) -> str:
    """Return a text in which a setting with one value or none has become a list that starts with the item."""
    start = setting.start_mark.index
    end = setting.end_mark.index
    quoted = [json.dumps(value, ensure_ascii=False) for value in _values(setting)]
    space = " " if start == end else ""  # Nothing followed the colon.
    return f"{text[:start]}{space}[{', '.join([item, *quoted])}]{text[end:]}"


def _find_setting(text: str, key: str) -> yaml.Node | None:
    """Return the value of a top-level key, or None if there is no such key."""
    root = _parse(text)
    if root is None:
        return None
    if not isinstance(root, yaml.MappingNode):
        raise ValueError("the top level is not a mapping")
    settings: dict[str, yaml.Node] = {str(name.value): value for name, value in root.value}
    setting = settings.get(key)
    if isinstance(setting, yaml.MappingNode):
        raise ValueError(f"{key} is not a list")
    return setting


def _parse(text: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        where = f" (at line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{where}") from None
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None
    return root


def _items(setting: yaml.Node | None) -> Sequence[yaml.Node]:
    """Return the items of a setting, whether it is a list, a single value or empty."""
    if setting is None or setting.tag.endswith(":null"):
        return []
    if isinstance(setting, yaml.SequenceNode):
        return list(setting.value)
    return [setting]


def _values(setting: yaml.Node | None) -> list[object]:
    return [item.value for item in _items(setting)]
