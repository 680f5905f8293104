"""Python."""

import tree_sitter_python

from gitmem.code.adapters.python.rules import RULES
from gitmem.code.adapters.python.symbols import definitions
from gitmem.code.syntax import SyntaxAdapter

ADAPTER = SyntaxAdapter(tree_sitter_python.language, definitions, RULES, indented=["block"])
