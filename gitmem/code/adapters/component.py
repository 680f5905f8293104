"""Vue, Svelte and Astro. Script blocks are read as TypeScript, and the markup and styles around them as text."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import tree_sitter_typescript
from tree_sitter import Node

from gitmem.code.adapters import tsx
from gitmem.code.adapters.script import ScriptAdapter
from gitmem.code.markup import markup_runs, only_scripts
from gitmem.code.outline import Aside, Outline, TextAdapter, Token, fingerprint, inside_any


class ComponentAdapter(ScriptAdapter):
    """Symbols come from the scripts. A whole file, or a range of lines, also has the lines of the markup."""

    def parse(self, source: bytes) -> Node:
        """Return the root of one tree for all of a file's scripts."""
        parse = tsx.ADAPTER.parse if self.has_jsx(source) else super().parse
        return parse(only_scripts(source))

    def has_jsx(self, source: bytes) -> bool:
        """Return whether a file's scripts parse only with the grammar of TSX."""
        scripts = only_scripts(source)
        return super().parse(scripts).has_error and not tsx.ADAPTER.parse(scripts).has_error

    def outline(self, source: bytes, scheme: str) -> Outline:
        whole = [token.text for token in self.tokens(source)]
        return super().outline(source, scheme)._replace(fingerprint=fingerprint(whole), size=len(whole))

    def tokens(self, source: bytes, ignored: Sequence[Aside] = ()) -> list[Token]:
        markup = deque(_markup_lines(source, ignored))
        tokens = []
        for token in super().tokens(source, ignored):
            while token.line and markup and (markup[0].line or 0) <= token.line:
                tokens.append(markup.popleft())
            tokens.append(token)
        return [*tokens, *markup]


def _markup_lines(source: bytes, ignored: Sequence[Aside]) -> list[Token]:
    """Return a token for each line outside the scripts, their tags included."""
    source = source.removesuffix(b"\n")
    is_ignored = inside_any(ignored)
    tokens = []
    for start, end in markup_runs(source):
        for number, line in enumerate(source[start:end].split(b"\n"), source.count(b"\n", 0, start) + 1):
            if not is_ignored(start, start + len(line)):
                # Deciding lines take their depth from the tokens that are a brace, and a style's must not count.
                tokens.append(Token(line + b" " if line in (b"{", b"}") else line, number))
            start += len(line) + 1
    return tokens


ADAPTER = ComponentAdapter(tree_sitter_typescript.language_typescript)
# These files were once compared as text.
EARLIER = {"text/1": TextAdapter()}
