"""Which file an import means."""

from __future__ import annotations

import json
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from gitmem.git.files import Files
from gitmem.graph.facts import family_of

_INIT = "__init__.py"
_SCRIPTS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_COMPILED = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*+")|//.*|/\*[\s\S]*?\*/')
_MAX_EXTENDS = 8


def is_configuration(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in ("go.mod", "package.json") or (name.endswith(".json") and "sconfig" in name)


def _join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        yield (folder := folder.rpartition("/")[0])


class Modules:
    """Unless `listed`, Python and scripts are looked for only near the importer, which needs no list of all files."""

    def __init__(self, files: Files, *, listed: bool) -> None:
        self._files = files
        self._listed = listed
        self._locate = cache(self._locate_anew)
        self._package = cache(self._package_anew)
        self._json = cache(self._read_json)

    def locate(self, importer: str, module: str) -> str | None:
        """A Python package without an `__init__.py` goes by that name too, and a Go package by its first file."""
        return self._locate(family_of(importer), importer.rpartition("/")[0], module)

    def submodule(self, path: str, name: str) -> str | None:
        return self.locate(path, f".{name}") if path.rpartition("/")[2] in (_INIT, f"{_INIT}i") else None

    def siblings(self, path: str) -> Sequence[str]:
        """The files that share a namespace with this one, itself first."""
        if not path.endswith(".go"):
            return (path,)
        others = self._package(path.rpartition("/")[0])
        return [path, *(o for o in others if o != path and (path.endswith("_test.go") or not o.endswith("_test.go")))]

    def _locate_anew(self, family: str | None, folder: str, module: str) -> str | None:
        find = {"python": self._python, "script": self._script, "go": self._go}[family or ""]
        return next(find(folder, module), None)

    def _exists(self, path: str) -> bool:
        if self._listed:
            return path in self._files.paths
        return not path.startswith(("../", "/")) and self._files.is_file(path)

    def _python(self, folder: str, module: str) -> Iterator[str]:
        relative = module.lstrip(".").replace(".", "/")
        top = relative.partition("/")[0]
        if module.startswith("."):
            roots = list(_upwards(folder))[len(module) - len(relative) - 1 :][:1]
        else:
            outside = [above for above in _upwards(folder) if not (above and self._exists(_join(above, _INIT)))]
            roots = [_join(above, below) for above in outside for below in ("", "src", "lib")]
            if top in sys.stdlib_module_names:
                roots = outside[:1]
            elif self._listed and len(elsewhere := self._python_roots.get(top, ())) == 1:
                roots += elsewhere
        places = [_join(root, relative) for root in roots]
        for place in places:
            modules = [f"{place}.py", f"{place}.pyi"] if relative else []
            yield from filter(self._exists, (_join(place, _INIT), *modules, _join(place, f"{_INIT}i")))
        for place in places if module.startswith(".") or top not in sys.stdlib_module_names else ():
            if not place or (place in self._files.folders if self._listed else not self._files.is_missing(place)):
                yield _join(place, _INIT)

    @cached_property
    def _python_roots(self) -> dict[str, list[str]]:
        """The folders that hold each top-level package."""
        roots: dict[str, list[str]] = {}
        for path in self._files.paths:
            if path.endswith(f"/{_INIT}"):
                root, _, name = path.removesuffix(f"/{_INIT}").rpartition("/")
                if not self._exists(_join(root, _INIT)):
                    roots.setdefault(name, []).append(root)
        return roots

    def _script(self, folder: str, module: str) -> Iterator[str]:
        relative = module.partition("/")[0] in (".", "..")
        for place in [_join(folder, module)] if relative else self._mapped(folder, module):
            if not module.endswith(("/", ".")):
                yield from self._script_files(place)
            if isinstance(main := self._json(_join(place, "package.json")).get("main"), str):
                yield from self._script_files(_join(place, main))
            yield from self._script_files(_join(place, "index"))

    def _script_files(self, place: str) -> Iterator[str]:
        stem, ending = posixpath.splitext(place)
        sources = [stem + source for source in _COMPILED.get(ending, ())]
        return filter(self._exists, (*sources, *[place] * (ending in _SCRIPTS), *(place + e for e in _SCRIPTS)))

    def _mapped(self, folder: str, module: str) -> Iterator[str]:
        """The places that the nearest tsconfig.json gives for a name that is not relative."""
        configs = (_join(above, name) for above in _upwards(folder) for name in ("tsconfig.json", "jsconfig.json"))
        options = self._options(next(filter(self._exists, configs), None))
        home, url = options.get("baseUrl", ("", None))
        base = _join(home, url) if isinstance(url, str) else None
        home, paths = options.get("paths", ("", None))
        patterns = paths if isinstance(paths, dict) else {}
        for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
            before, star, after = pattern.partition("*")
            match = re.fullmatch(f"{re.escape(before)}({'.*' if star else ''}){re.escape(after)}", module)
            if match and isinstance(patterns[pattern], list):
                for target in patterns[pattern]:
                    yield _join(home if base is None else base, str(target).replace("*", match[1]))
        if base is not None:
            yield _join(base, module)

    def _options(self, config: str | None) -> dict[str, tuple[str, Any]]:
        """Each compiler option, with the folder of the file that sets it."""
        options: dict[str, tuple[str, Any]] = {}
        waiting = [config] if config else []
        for _ in range(_MAX_EXTENDS):
            if not waiting:
                break
            folder, settings = waiting[-1].rpartition("/")[0], self._json(waiting.pop())
            if isinstance(own := settings.get("compilerOptions"), dict):
                options = {key: (folder, value) for key, value in own.items()} | options
            parents = settings.get("extends", [])
            for parent in map(str, parents if isinstance(parents, list) else [parents]):
                waiting.append(_join(folder, parent.removesuffix(".json") + ".json"))
        return options

    def _text(self, path: str) -> str:
        file = self._files.read(path) if self._exists(path) else None
        return file.data.decode("utf-8-sig", "replace") if file and file.data else ""

    def _read_json(self, path: str) -> dict[str, Any]:
        """Comments and trailing commas are allowed. What is still not JSON sets nothing."""
        text = _JSON_EXTRAS.sub(lambda match: match[1] or "", self._text(path))
        try:
            value = json.loads(re.sub(r",(?=\s*[}\]])", "", text))
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def _go(self, folder: str, module: str) -> Iterator[str]:
        for name, root in self._go_modules:
            if f"{module}/".startswith(f"{name}/"):
                files = self._package(_join(root, module[len(name) + 1 :]))
                yield from (path for path in files if not path.endswith("_test.go"))

    @cached_property
    def _go_modules(self) -> list[tuple[str, str]]:
        """Each module's path and folder, the most specific first."""
        found = []
        for path in self._files.paths:
            folder, _, name = path.rpartition("/")
            if name == "go.mod" and (declared := re.search(r'(?m)^module\s+"?([^\s"]+)', self._text(path))):
                found.append((declared[1], folder))
        return sorted(found, key=lambda module: (-len(module[0]), module))

    def _package_anew(self, folder: str) -> list[str]:
        paths = self._files.under(folder) if folder else sorted(self._files.paths)
        return [path for path in paths if path.endswith(".go") and path.rpartition("/")[0] == folder]
