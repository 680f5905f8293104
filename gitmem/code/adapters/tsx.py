"""TypeScript with JSX."""

import tree_sitter_typescript

from gitmem.code.adapters.script import script_adapter

ADAPTER = script_adapter(tree_sitter_typescript.language_tsx)
