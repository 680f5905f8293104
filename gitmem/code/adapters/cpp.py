"""C++."""

import tree_sitter_cpp

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.declarations import LEXER, definitions
from gitmem.code.cfamily.macros import annotating

ADAPTER = WordAdapter(tree_sitter_cpp.language, definitions, LEXER, annotating)
