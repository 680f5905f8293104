"""Writing new memories to a file, for where the repository cannot be written. `add --jsonl` reads it later."""

from __future__ import annotations

import json
from collections.abc import Sequence

from gitmem.model.drafts import Draft
from gitmem.operations.workspace import Workspace
from gitmem.operations.write import pinned, policy
from gitmem.operations.write.policy import Author
from gitmem.operations.write.prepare import AnchorBuilder, prepare


def append_drafts(workspace: Workspace, path: str, drafts: Sequence[Draft], author: Author) -> list[dict[str, object]]:
    """Check the drafts, append a line for each to the file, and return those lines as objects.

    A draft that only repeats a pinned memory is left out.
    """
    rows = []
    for draft in drafts:
        content, on, about, _ = prepare(workspace, draft)
        policy.check_new(author, content)
        if pinned.already_says(workspace, author, draft):
            continue
        fields = {name: getattr(content, name) for name in ("text", "kind", "why", "tags", "outcome", "pinned")}
        fields["created"] = draft.created
        if draft.commit is not None:
            AnchorBuilder(workspace).attach(content, on, about, draft.commit)  # A wrong one would spoil the batch.
            fields["commit"] = workspace.repo.commit(draft.commit)
        fields["forbid"], fields["example"], fields["forbid_command"], unconfirmed = draft.forbidden
        fields["unconfirmed"] = draft.forbidden.is_given and (unconfirmed or author.via != "human")
        row = {name: value for name, value in fields.items() if value}
        row["on"] = [anchor.spec for anchor in on]
        row["about"] = [scope.path for scope in about]
        if content.inferred:  # It is inferred again when the line is read, and so gets its deciding lines.
            row["inferred"] = True
        rows.append(row)
    with open(path, "a", encoding="utf-8") as file:
        file.write("".join(f"{json.dumps(row)}\n" for row in rows))
    return rows
