"""TypeScript with JSX."""

import tree_sitter_typescript

from gitmem.code.adapters.script import ScriptAdapter

ADAPTER = ScriptAdapter(tree_sitter_typescript.language_tsx)
