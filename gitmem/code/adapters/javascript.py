"""JavaScript, with JSX."""

import tree_sitter_javascript

from gitmem.code.adapters.script import ScriptAdapter

ADAPTER = ScriptAdapter(tree_sitter_javascript.language)
