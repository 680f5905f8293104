"""Which adapter reads which file. Adapters and their grammars load only when a file must be parsed."""

from typing import NamedTuple

from gitmem.code.outline import Adapter, TextAdapter


class Language(NamedTuple):
    """A kind of file, and where its adapter is. See docs/adding-a-language.md."""

    name: str  # Users' records hold it, as part of the scheme, so it never changes.
    version: int  # Raise it whenever the adapter's fingerprints change, so that old anchors are measured again.
    module: str | None  # The module in gitmem.code.adapters that defines ADAPTER. It is free to be renamed.
    endings: tuple[str, ...]  # Extensions, or whole names of files that have none.
    family: str = ""  # Code moves between the languages of one family.
    is_data: bool = False  # Its symbols are keys or headings, which prose does not name reliably.

    @property
    def scheme(self) -> str:
        """The start of the scheme of its fingerprints, as in `python/1`."""
        return f"{self.name}/{self.version}"

    @property
    def adapter(self) -> Adapter:
        """The adapter, which is imported on first use. A language without a module is compared as text."""
        if self.module is None:
            return TextAdapter()
        import importlib

        adapter: Adapter = importlib.import_module(f"gitmem.code.adapters.{self.module}").ADAPTER
        return adapter

    def earlier_adapter(self, scheme: str) -> Adapter | None:
        """Return the adapter that made fingerprints of an earlier scheme, if the module keeps it in `EARLIER`."""
        if self.module is None:
            return None
        import importlib

        kept: dict[str, Adapter] = getattr(
            importlib.import_module(f"gitmem.code.adapters.{self.module}"), "EARLIER", {}
        )
        return kept.get("/".join(scheme.split("/")[:2]))

    @property
    def related_endings(self) -> tuple[str, ...]:
        """The endings of the files that its code could move to."""
        endings: list[str] = []
        for other in LANGUAGES:
            if other is self or (self.family and other.family == self.family):
                endings += other.endings
        return tuple(endings)


TEXT = Language("text", 1, module=None, endings=())

LANGUAGES = (
    Language("python", 1, module="python", endings=(".py", ".pyi", ".pyw")),
    Language("javascript", 1, module="javascript", endings=(".js", ".jsx", ".mjs", ".cjs"), family="script"),
    Language("typescript", 1, module="typescript", endings=(".ts", ".mts", ".cts"), family="script"),
    Language("tsx", 1, module="tsx", endings=(".tsx",), family="script"),
    Language("vue", 1, module="component", endings=(".vue",), family="script"),
    Language("svelte", 1, module="component", endings=(".svelte",), family="script"),
    Language("astro", 1, module="component", endings=(".astro",), family="script"),
    Language("go", 1, module="go", endings=(".go",)),
    Language("rust", 1, module="rust", endings=(".rs",)),
    Language("java", 1, module="java", endings=(".java",)),
    Language("c", 1, module="c", endings=(".c",), family="c"),
    # A .h file may be either, and the C++ grammar reads nearly all of C.
    Language("cpp", 2, module="cpp", endings=(".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), family="c"),
    Language("csharp", 1, module="csharp", endings=(".cs",)),
    Language("ruby", 1, module="ruby", endings=(".rb", ".rake", ".gemspec", "Rakefile", "Gemfile")),
    Language("php", 1, module="php", endings=(".php",)),
    Language("kotlin", 1, module="kotlin", endings=(".kt", ".kts")),
    Language("swift", 1, module="swift", endings=(".swift",)),
    Language("bash", 2, module="bash", endings=(".sh", ".bash")),
    Language("json_keys", 1, module="json_keys", endings=(".json", ".jsonc"), is_data=True),
    Language("toml_keys", 1, module="toml_keys", endings=(".toml",), is_data=True),
    Language("yaml_keys", 1, module="yaml_keys", endings=(".yaml", ".yml"), is_data=True),
    Language("markdown_sections", 1, module="markdown_sections", endings=(".md", ".markdown"), is_data=True),
)

CODE_ENDINGS = tuple(ending for language in LANGUAGES if not language.is_data for ending in language.endings)
_BY_ENDING = {ending: language for language in LANGUAGES for ending in language.endings}


def ending_of(path: str) -> str:
    """Return a file's extension with its dot, or else its whole name."""
    name = path.rpartition("/")[2]
    last_dot = name.rfind(".")
    return name if last_dot < 0 else name[last_dot:]


def language_of(path: str) -> Language:
    """Return the language of a file, which is TEXT for an unknown ending."""
    ending = ending_of(path)
    return _BY_ENDING.get(ending) or _BY_ENDING.get(ending.lower(), TEXT)
