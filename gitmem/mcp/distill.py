"""The prompt that has an agent explain the central modules."""

from gitmem import Repository
from gitmem.util.markdown import code

_MOST_MODULES = 5
_TASK = """\
These modules are central to this repository, and have no note:

{modules}

For each, read the code, and call `impact` to see how it is used. Then call `remember` with kind "note", `on` set to
the few symbols that the note rests on, and `about` set to the file. Begin with a title and one paragraph that can
stand alone, since only those are recalled at first. Go on to what takes long to learn from the code: its invariants,
the reasons for its design, and what breaks easily. Keep to 300 words, and write only what you have checked.
"""


def prompt(repo: Repository) -> str:
    """Return the task of writing a note for each of the most central modules that lack one."""
    modules = _modules_without_note(repo)[:_MOST_MODULES]
    if not modules:
        return "No central module of this repository lacks a note. Tell the user that there is nothing to distill."
    return _TASK.format(modules="\n".join(f"- {code(path)}" for path in modules))


def _modules_without_note(repo: Repository) -> list[str]:
    """Return the paths of the central modules that no note is tied to.

    A module with only short memories still lacks a note, so `Map.without_memory` is not enough.
    """
    with_note: set[str | None] = set()
    for note in repo.memories(kinds=["note"]):
        with_note.update(note.about)
        with_note.update(evidence.path for evidence in note.on)
    outline = repo.map()
    with_memory = [file.path for file in outline.files[:_MOST_MODULES] if file.memories]
    central = dict.fromkeys([*with_memory, *outline.without_memory])  # In order, and each once.
    return [path for path in central if path not in with_note]
