"""Rust."""

import tree_sitter_rust

from gitmem.code.adapters.rust.rules import RULES
from gitmem.code.adapters.rust.symbols import definitions
from gitmem.code.syntax import SyntaxAdapter

ADAPTER = SyntaxAdapter(tree_sitter_rust.language, definitions, RULES)
