"""The prompt that has an agent explain the central modules."""

from gitmem import Repository
from gitmem.util.markdown import code

_MODULES = 5
_TASK = """\
These modules are central to this repository, and have no note:

{modules}

For each, read the code, and call `impact` to see how it is used. Then call `remember` with kind "note", `on` set to
the few symbols that the note rests on, and `about` set to the file. Begin with a title and one paragraph that can
stand alone, since only those are recalled at first. Go on to what takes long to learn from the code: its invariants,
the reasons for its design, and what breaks easily. Keep to 300 words, and write only what you have checked.
"""


def prompt(repo: Repository) -> str:
    """A module with only short memories still lacks a note, so `Map.without_memory` is not enough."""
    noted = {
        path
        for note in repo.memories(kinds=["note"])
        for path in (*note.about, *(evidence.path for evidence in note.on))
    }
    outline = repo.map()
    remembered = (file.path for file in outline.files[:_MODULES] if file.memories)
    lacking = [path for path in dict.fromkeys([*remembered, *outline.without_memory]) if path not in noted]
    if not lacking:
        return "No central module of this repository lacks a note. Tell the user that there is nothing to distill."
    return _TASK.format(modules="\n".join(f"- {code(path)}" for path in lacking[:_MODULES]))
