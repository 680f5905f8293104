"""JavaScript, with JSX."""

import tree_sitter_javascript

from gitmem.code.adapters.script import script_adapter

ADAPTER = script_adapter(tree_sitter_javascript.language)
