"""Which file an import means, in Python, in JavaScript and TypeScript, and in Go."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from gitmem.git.files import Files
from gitmem.graph.facts import family_of
from gitmem.graph.project_files import MANIFEST, PACKAGE_FILE, ProjectFiles, join, upwards
from gitmem.graph.script_packages import LERNA, PNPM_WORKSPACE, ScriptPackages, path_mappings
from gitmem.util import textfiles

_PACKAGE_STUB = "__init__.pyi"
_SOURCE_FOLDERS = ("", "src", "lib")  # Where a Python project keeps its packages.

_SCRIPT_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue")
_COMPONENT_ENDINGS = (".svelte", ".astro")  # An import must spell these out.
# TypeScript imports a file by the name that it will have once it is compiled.
_COMPILED_FROM = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_SCRIPT_CONFIGS = ("tsconfig.json", "jsconfig.json")
_MAX_CONFIGS = 8  # In one chain of `extends`, which may be a cycle.

_GO_TEST = "_test.go"
_GO_MODULE_LINE = r'(?m)^module\s+"?([^\s"]+)'


def is_configuration(path: str) -> bool:
    """Return whether a file can change what imports mean."""
    name = _name_of(path)
    if name in ("go.mod", MANIFEST, PNPM_WORKSPACE, LERNA):
        return True
    return name.endswith(".json") and "sconfig" in name  # Also such as tsconfig.base.json.


class Modules:
    """Finds the modules of one checkout."""

    def __init__(self, files: Files, project: ProjectFiles) -> None:
        self._go = _GoModules(files, project)
        self._finders = {
            "python": _PythonModules(project).candidates,
            "script": _ScriptModules(files, project).candidates,
            "go": self._go.candidates,
        }
        self._cached_locate = cache(self._locate)

    def locate(self, importer: str, module: str) -> str | None:
        """Return the file that a module name means in the file `importer`, or None if it is not in the repository.

        A Python package goes by its `__init__.py` even if it has none, and a Go package by its first file.
        """
        return self._cached_locate(family_of(importer), _folder_of(importer), module)

    def submodule(self, path: str, name: str) -> str | None:
        """Return the file of a module inside a Python package, given the package's `__init__.py`."""
        if _name_of(path) not in (PACKAGE_FILE, _PACKAGE_STUB):
            return None
        return self.locate(path, f".{name}")

    def siblings(self, path: str) -> Sequence[str]:
        """Return the files that share a namespace with this one, itself first. Only a Go file has others."""
        if not path.endswith(".go"):
            return (path,)
        others = [other for other in self._go.package(_folder_of(path)) if other != path]
        if not path.endswith(_GO_TEST):
            others = [other for other in others if not other.endswith(_GO_TEST)]
        return [path, *others]

    def _locate(self, family: str | None, folder: str, module: str) -> str | None:
        return next(self._finders[family or ""](folder, module), None)


class _PythonModules:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def candidates(self, folder: str, module: str) -> Iterator[str]:
        """Yield the files that an import in a folder may mean, likeliest first."""
        name = module.lstrip(".")
        dots = len(module) - len(name)
        relative_path = name.replace(".", "/")
        top_name = name.partition(".")[0]

        if dots:
            roots = upwards(folder)[dots - 1 : dots]
            yield from self._module_files(roots, relative_path)
            yield from self._namespace_packages(roots, relative_path)
            return

        outside_packages = [above for above in upwards(folder) if not self._is_package(above)]
        if top_name in sys.stdlib_module_names:  # Only a file beside the program can hide the standard library.
            yield from self._module_files(outside_packages[:1], relative_path)
            return

        nearby = []
        for above in outside_packages:
            nearby += [join(above, below) for below in _SOURCE_FOLDERS]
        yield from self._module_files(nearby, relative_path)
        # In a monorepo the package may be anywhere. If several have its name, nothing tells which is meant.
        distant = self._project.package_roots(top_name)
        if len(distant) > 1:
            distant = []
        yield from self._module_files(distant, relative_path)
        yield from self._namespace_packages(nearby + distant, relative_path)

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and self._project.has_file(join(folder, PACKAGE_FILE))

    def _module_files(self, roots: Iterable[str], relative_path: str) -> Iterator[str]:
        for root in roots:
            stem = join(root, relative_path)
            paths = [join(stem, PACKAGE_FILE)]
            if relative_path:
                paths += [f"{stem}.py", f"{stem}.pyi"]
            paths.append(join(stem, _PACKAGE_STUB))
            yield from filter(self._project.has_file, paths)

    def _namespace_packages(self, roots: Iterable[str], relative_path: str) -> Iterator[str]:
        """Yield the `__init__.py` that each folder of that name would have."""
        for root in roots:
            folder = join(root, relative_path)
            if not folder or self._project.has_folder(folder):
                yield join(folder, PACKAGE_FILE)


class _CompilerOption(NamedTuple):
    folder: str = ""  # Of the file that sets it.
    value: Any = None


class _ScriptModules:
    def __init__(self, files: Files, project: ProjectFiles) -> None:
        self._files = files
        self._project = project
        self._json = cache(self._read_json)
        self._packages = ScriptPackages(project, self._json, lambda path: _read_text(files, project, path))

    def candidates(self, folder: str, module: str) -> Iterator[str]:
        """Yield the files that an import in a folder may mean, likeliest first."""
        is_relative = module.partition("/")[0] in (".", "..")
        stems = [join(folder, module)] if is_relative else self._mapped(folder, module)
        for stem in stems:
            if not module.endswith(("/", ".")):
                yield from self._with_endings(stem)
            if self._json(join(stem, MANIFEST)):
                yield from self._files_at(self._packages.entries(stem, "."))
            yield from self._with_endings(join(stem, "index"))
        if not is_relative:
            yield from self._files_at(self._packages.stems(folder, module))

    def _files_at(self, stems: Iterable[str]) -> Iterator[str]:
        """Yield the files that some paths may stand for, each as a file or as a folder."""
        for stem in stems:
            yield from self._with_endings(stem)
            yield from self._with_endings(join(stem, "index"))

    def _with_endings(self, stem: str) -> Iterator[str]:
        """Yield the files that a path may stand for, whether or not it has an ending."""
        bare, ending = posixpath.splitext(stem)
        paths = [bare + source_ending for source_ending in _COMPILED_FROM.get(ending, ())]
        if ending in _SCRIPT_ENDINGS + _COMPONENT_ENDINGS:
            paths.append(stem)
        paths += [stem + added for added in _SCRIPT_ENDINGS]
        return filter(self._project.has_file, paths)

    def _mapped(self, folder: str, module: str) -> Iterator[str]:
        """Yield the paths that `paths` and `baseUrl` in the nearest tsconfig.json give for a module name."""
        options = self._compiler_options(folder)
        base_url = options.get("baseUrl", _CompilerOption())
        base = join(base_url.folder, base_url.value) if isinstance(base_url.value, str) else None
        paths = options.get("paths", _CompilerOption())
        if isinstance(paths.value, dict):
            start = paths.folder if base is None else base
            for target in path_mappings(paths.value, module):
                yield join(start, target)
        if base is not None:
            yield join(base, module)

    def _nearest_config(self, folder: str) -> str | None:
        for above in upwards(folder):
            for name in _SCRIPT_CONFIGS:
                if self._project.has_file(join(above, name)):
                    return join(above, name)
        return None

    def _compiler_options(self, folder: str) -> dict[str, _CompilerOption]:
        """Return the options in force in a folder, with those that its config inherits."""
        nearest = self._nearest_config(folder)
        waiting = [nearest] if nearest else []
        options: dict[str, _CompilerOption] = {}
        for _ in range(_MAX_CONFIGS):
            if not waiting:
                break
            config = waiting.pop()
            config_folder = _folder_of(config)
            settings = self._json(config)
            own = settings.get("compilerOptions")
            if isinstance(own, dict):
                for key, value in own.items():
                    options.setdefault(key, _CompilerOption(config_folder, value))
            parents = settings.get("extends", [])
            if not isinstance(parents, list):
                parents = [parents]
            waiting += [join(config_folder, str(parent).removesuffix(".json") + ".json") for parent in parents]
        return options

    def _read_json(self, path: str) -> dict[str, Any]:
        """Return a file's settings. Comments and trailing commas are allowed. What is still not JSON sets nothing."""
        text = _read_text(self._files, self._project, path)
        if not text:
            return {}
        from gitmem.util import jsonc

        try:
            value = jsonc.loads(text)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}


class _GoModule(NamedTuple):
    name: str
    folder: str


class _GoModules:
    """A Go package is a whole folder, so this needs the list of all files."""

    def __init__(self, files: Files, project: ProjectFiles) -> None:
        self._files = files
        self._project = project
        self.package = cache(self._list_package)

    def candidates(self, folder: str, module: str) -> Iterator[str]:
        """Yield the files of the package that an import path means, which is the same in every folder."""
        for declared in self._declared:
            if f"{module}/".startswith(f"{declared.name}/"):
                package_folder = join(declared.folder, module[len(declared.name) + 1 :])
                yield from (path for path in self.package(package_folder) if not path.endswith(_GO_TEST))

    @cached_property
    def _declared(self) -> list[_GoModule]:
        """The module of each go.mod, the most specific first."""
        modules = []
        for path in self._files.paths:
            if _name_of(path) != "go.mod":
                continue
            line = re.search(_GO_MODULE_LINE, _read_text(self._files, self._project, path))
            if line:
                modules.append(_GoModule(line[1], _folder_of(path)))
        return sorted(modules, key=lambda module: (-len(module.name), module))

    def _list_package(self, folder: str) -> list[str]:
        paths = self._files.under(folder) if folder else sorted(self._files.paths)
        return [path for path in paths if path.endswith(".go") and _folder_of(path) == folder]


def _read_text(files: Files, project: ProjectFiles, path: str) -> str:
    """Return a file's text, or nothing if it is absent. As in source code, a stray byte spoils only itself."""
    file = files.read(path) if project.has_file(path) else None
    if file is None or not file.data:
        return ""
    return file.data.decode(textfiles.encoding_of(file.data), "replace")


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _name_of(path: str) -> str:
    return path.rpartition("/")[2]
