"""Which adapter reads which file. Adapters and their grammars load only when a file must be parsed."""

from __future__ import annotations

from typing import NamedTuple

from gitmem.code.outline import Adapter, TextAdapter


class Language(NamedTuple):
    name: str
    version: int  # Raise it whenever the adapter's fingerprints change, so that old anchors are measured again.
    endings: tuple[str, ...]
    family: str = ""  # Code moves between the languages of one family.
    data: bool = False  # Its symbols are keys or headings, which prose does not name reliably.

    @property
    def scheme(self) -> str:
        return f"{self.name}/{self.version}"

    @property
    def adapter(self) -> Adapter:
        if self is TEXT:
            return TextAdapter()
        import importlib

        adapter: Adapter = importlib.import_module(f"gitmem.code.adapters.{self.name}").ADAPTER
        return adapter

    @property
    def kin(self) -> tuple[str, ...]:
        """The endings of the files that its code could move to."""
        kin = [other for other in LANGUAGES if other is self or (self.family and other.family == self.family)]
        return tuple(ending for language in kin for ending in language.endings)


TEXT = Language("text", 1, ())

LANGUAGES = (
    Language("python", 1, (".py", ".pyi", ".pyw")),
    Language("javascript", 1, (".js", ".jsx", ".mjs", ".cjs"), "script"),
    Language("typescript", 1, (".ts", ".mts", ".cts"), "script"),
    Language("tsx", 1, (".tsx",), "script"),
    Language("go", 1, (".go",)),
    Language("rust", 1, (".rs",)),
    Language("java", 1, (".java",)),
    Language("c", 1, (".c",), "c"),
    # A .h file may be either, and the C++ grammar reads nearly all of C.
    Language("cpp", 1, (".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), "c"),
    Language("csharp", 1, (".cs",)),
    Language("ruby", 1, (".rb", ".rake", ".gemspec", "Rakefile", "Gemfile")),
    Language("php", 1, (".php",)),
    Language("kotlin", 1, (".kt", ".kts")),
    Language("swift", 1, (".swift",)),
    Language("bash", 1, (".sh", ".bash")),
    Language("json_keys", 1, (".json", ".jsonc"), data=True),
    Language("toml_keys", 1, (".toml",), data=True),
    Language("yaml_keys", 1, (".yaml", ".yml"), data=True),
    Language("markdown_sections", 1, (".md", ".markdown"), data=True),
)

_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.endings}


def ending_of(path: str) -> str:
    """The extension with its dot, or else the whole file name."""
    name = path.rpartition("/")[2]
    return name[max(name.rfind("."), 0) :]


def language_of(path: str) -> Language:
    ending = ending_of(path)
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower(), TEXT)
