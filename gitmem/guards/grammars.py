"""Which of ast-grep's grammars reads a file, and in what surroundings a piece of its code can stand."""

from collections.abc import Iterable
from typing import NamedTuple

from gitmem.code.languages import ending_of, language_of

HOLE = "\0"  # Where the piece goes.


class Grammar(NamedTuple):
    """One language, by ast-grep's name for it."""

    name: str
    # Many pieces mean something else, or nothing, at the top of a file. In Go, `fmt.Println(x)` converts a type there.
    surroundings: tuple[str, ...] = ()
    has_two_quotes: bool = False  # 'a' and "a" are the same string.
    is_strict: bool = True  # Prose does not parse. Where it does, a pattern that is no code is taken as literal text.
    respellings: tuple[tuple[str, str], ...] = ()  # Substitutions that give another form of a pattern's call.


_IN_A_SCRIPT = ("function f() { \0 }", "class C { \0 }", "x = { \0 }")
_IN_TYPESCRIPT = (*_IN_A_SCRIPT, "type T = \0", "let x\0")
_IN_JSX = ("<a \0 />",)
_IN_C = ("void f() { x = \0; }", "void f() { \0 }", "void f() { \0; }", "\0\n")
_IN_A_CLASS = ("class C { void f() { x = \0; } }", "class C { void f() { \0 } }", "class C { \0 }", "\0 class C {}")

_CALLED = r"(?<=\w)\("
_WITH_TYPES = ((_CALLED, "<$$$>("),)
_WITH_A_GENERATOR = ((r"(?<=\w)\(\$\$\$\w*\)\Z", "($_ for $_ in $_)"),)

_GRAMMARS = (
    Grammar(
        "python",
        ("try:\n  x\n\0", "\0\ndef f(): x", "f(\0)", "x: \0"),
        has_two_quotes=True,
        respellings=_WITH_A_GENERATOR,
    ),
    Grammar("javascript", (*_IN_A_SCRIPT, *_IN_JSX), has_two_quotes=True),
    Grammar("typescript", _IN_TYPESCRIPT, has_two_quotes=True, respellings=_WITH_TYPES),
    Grammar("tsx", (*_IN_TYPESCRIPT, *_IN_JSX), has_two_quotes=True, respellings=_WITH_TYPES),
    Grammar("go", ("func f() { x = \0 }", "func f() { \0 }", "var x \0")),
    Grammar("rust", ("fn f() { x = \0; }", "fn f() { \0 }", "type T = \0;"), respellings=((_CALLED, "::<$$$>("),)),
    Grammar("java", _IN_A_CLASS),
    Grammar("c", _IN_C),
    Grammar("cpp", _IN_C),
    Grammar("csharp", _IN_A_CLASS),
    Grammar("ruby", ("begin\n\0\nend",), has_two_quotes=True),
    Grammar("php", ("\0;",), has_two_quotes=True),
    Grammar("kotlin", ("fun f() { \0 }",)),
    Grammar("swift", ("func f() { \0 }",)),
    Grammar("bash", is_strict=False),
    Grammar("json", ("{ \0 }",), is_strict=False),
    Grammar("yaml", is_strict=False),
    Grammar("css", ("a { \0 }", "a { \0; }", "a { b: c \0; }"), is_strict=False),
    *(Grammar(name, is_strict=False) for name in ("dart", "elixir", "haskell", "hcl", "lua", "nix", "scala")),
)
_BY_NAME = {grammar.name: grammar for grammar in _GRAMMARS}
SCRIPTS = ("javascript", "typescript", "tsx")
COMPONENTS = ("vue", "svelte", "astro")  # Their scripts are read as TypeScript.
_OTHER_NAMES = {"json_keys": "json", "yaml_keys": "yaml", **dict.fromkeys(COMPONENTS, "typescript")}
# The languages in which gitmem finds no symbols.
_BY_ENDING = {
    ".css": "css",
    ".dart": "dart",
    ".ex": "elixir",
    ".exs": "elixir",
    ".hcl": "hcl",
    ".hs": "haskell",
    ".lua": "lua",
    ".nix": "nix",
    ".scala": "scala",
    ".tf": "hcl",
}
_DOCUMENTS = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".cursorrules", ".windsurfrules", ".clinerules")

STRICT = tuple(grammar for grammar in _GRAMMARS if grammar.is_strict)


def grammar_of(path: str) -> Grammar | None:
    """Return the grammar of a file, or None if it has none."""
    language = language_of(path).name
    return _BY_NAME.get(_OTHER_NAMES.get(language) or _BY_ENDING.get(ending_of(path)) or language)


def grammars_of(paths: Iterable[str]) -> list[Grammar | None]:
    """Return each grammar of some files once."""
    return list(dict.fromkeys(map(grammar_of, {ending_of(path): path for path in paths}.values())))


def is_document(path: str) -> bool:
    """Return whether a file is prose, which talks about code, as a README or a rule file does."""
    return ending_of(path).lower() in _DOCUMENTS
