"""C++."""

import tree_sitter_cpp

from gitmem.code.cfamily.adapter import WordAdapter
from gitmem.code.cfamily.declarations import LEXER, definitions
from gitmem.code.cfamily.macros import annotating
from gitmem.code.cfamily.statement_macros import not_for_the_parser

ADAPTER = WordAdapter(tree_sitter_cpp.language, definitions, LEXER, not_for_the_parser)
# Version 1 lost or misnamed what followed a macro such as Q_PROPERTY.
EARLIER = {"cpp/1": WordAdapter(tree_sitter_cpp.language, definitions, LEXER, annotating)}
