"""What a package.json says of imports: the members of its workspace, and the files that its names stand for."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from gitmem.graph.project_files import MANIFEST, ProjectFiles, join, upwards

PNPM_WORKSPACE = "pnpm-workspace.yaml"
LERNA = "lerna.json"

_PACKAGE_AND_SUBPATH = r"((?:@[^/]+/)?[^/]+)(.*)"
_PNPM_PACKAGES = r"(?m)^packages:(.*(?:\n(?![\w'\"]).*)*)"
_ENTRY_FIELDS = ("source", "svelte", "module", "main", "types", "typings")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies")
_BUILD_FOLDER = r"(?:dist|build|out|lib|esm?|cjs|umd|types|typings)(?:[-_.]\w+)?/"
_BUILT_ENDING = r"(?:\.(?:d|esm?|cjs|umd|min|module|modern))*\.[cm]?[jt]sx?$"
# SvelteKit, Nuxt and Vite's templates set these in a generated file or a script, which is not read.
_USUAL_ALIASES = {"$lib": ("src/lib",), "~": ("src", "app", ""), "@": ("src", "app", ""), "~~": ("",), "@@": ("",)}


class ScriptPackages:
    """Finds the packages of one checkout. `json` gives a file's settings, and `text` its text."""

    def __init__(
        self, project: ProjectFiles, json: Callable[[str], dict[str, Any]], text: Callable[[str], str]
    ) -> None:
        self._project = project
        self._json = json
        self._text = text
        self._members = cache(self._find_members)

    def stems(self, folder: str, module: str) -> Iterator[str]:
        """Yield the paths, with or without an ending, that a module name may stand for in a folder."""
        around = [above for above in upwards(folder) if self._project.has_file(join(above, MANIFEST))]
        first, _, rest = module.partition("/")
        if first in _USUAL_ALIASES:
            for package in around[:1]:
                yield from (join(package, below, rest) for below in _USUAL_ALIASES[first])
        elif module.startswith("#"):
            for package in around[:1]:
                for target in _mapped(self._manifest(package).get("imports"), module):
                    yield from self._sources(package, target)
        elif named := re.fullmatch(_PACKAGE_AND_SUBPATH, module):
            found = self._package_named(named[1], folder)
            if found is not None:
                yield from self.entries(found, f".{named[2]}")

    def entries(self, package: str, subpath: str) -> Iterator[str]:
        """Yield the paths that a package offers as `.` or as `./name`."""
        manifest = self._manifest(package)
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        targets = list(_mapped(exports, subpath))
        if subpath == ".":
            targets += _targets([manifest.get(field) for field in _ENTRY_FIELDS])
        for target in targets:
            yield from self._sources(package, target)
        yield from self._sources(package, "index" if subpath == "." else subpath)
        yield join(package, "src", "index" if subpath == "." else subpath)

    def _sources(self, package: str, target: str) -> Iterator[str]:
        """Yield the paths that a file of a package may be built from, and then its own."""
        options = self._json(join(package, "tsconfig.json")).get("compilerOptions")
        options = options if isinstance(options, dict) else {}
        build_folder = _BUILD_FOLDER
        if isinstance(options.get("outDir"), str):
            build_folder = f"{re.escape(join(options['outDir']))}/|{build_folder}"
        roots = [options["rootDir"]] if isinstance(options.get("rootDir"), str) else []
        stems = []
        stem = re.sub(_BUILT_ENDING, "", join(target))
        while built := re.match(build_folder, stem):  # As in `dist/esm/index.js`.
            stem = stem[built.end() :]
            stems.append(stem)
        yield from (join(package, root, stem) for stem in stems for root in (*roots, "src", "source"))
        yield join(package, target)
        yield from (join(package, root, stem) for stem in stems for root in ("lib", "src/lib", ""))

    def _package_named(self, name: str, folder: str) -> str | None:
        """Return the folder of a package that is around an importer, linked by its path, or in its workspace."""
        for above in upwards(folder):
            manifest = self._manifest(above)
            if manifest.get("name") == name:
                return above
            for field in _DEPENDENCY_FIELDS:
                listed = manifest.get(field)
                linked = re.match(r"(?:file|link|portal):(.+)", str(listed.get(name))) if type(listed) is dict else None
                if linked:
                    return join(above, linked[1])
            if name in self._members(above):
                return self._members(above)[name]
        return None

    def _find_members(self, root: str) -> Mapping[str, str]:
        """Return the folder of each package, by name, if a folder is the root of a workspace."""
        manifests: set[str] = set()
        for pattern in sorted(self._patterns(root), key=lambda pattern: pattern.startswith("!")):
            matching = self._project.manifests(root, posixpath.join(join(pattern.removeprefix("!")), MANIFEST))
            manifests = manifests - matching if pattern.startswith("!") else manifests | matching
        # Of two with one name, that nearer the root comes last and wins. The other is usually a test's fixture.
        deepest_first = sorted(manifests, key=lambda path: (-path.count("/"), path))
        return {str(self._json(path).get("name")): posixpath.dirname(path) for path in deepest_first}

    def _patterns(self, root: str) -> list[str]:
        """Return the globs by which npm, Yarn, Bun, Lerna or pnpm finds the members of a workspace."""
        listed = self._manifest(root).get("workspaces")
        if isinstance(listed, dict):
            listed = listed.get("packages")
        patterns = list(_targets([listed, self._json(join(root, LERNA)).get("packages")]))
        of_pnpm = re.search(_PNPM_PACKAGES, re.sub(r"(?m)(^|\s)#.*", "", self._text(join(root, PNPM_WORKSPACE))))
        if of_pnpm:
            patterns += [item for item in re.findall(r"""(?:\{[^{}]*\}|[^\s,'"\[\]])+""", of_pnpm[1]) if item != "-"]
        return patterns

    def _manifest(self, folder: str) -> dict[str, Any]:
        return self._json(join(folder, MANIFEST))


def path_mappings(patterns: dict[str, Any], module: str) -> Iterator[str]:
    """Yield what a module name is mapped to: `@/pay` gives `src/pay` with `{"@/*": ["src/*"]}`.

    Exact patterns come first, then those with the longest text before the star.
    """
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        before, star, after = pattern.partition("*")
        wildcard = ".*" if star else ""
        match = re.fullmatch(f"{re.escape(before)}({wildcard}){re.escape(after)}", module)
        if match:
            yield from (target.replace("*", match[1]) for target in _targets(patterns[pattern]))


def _mapped(patterns: object, module: str) -> Iterator[str]:
    return path_mappings(patterns if isinstance(patterns, dict) else {}, module)


def _targets(value: object) -> Iterator[str]:
    """Yield the paths in a setting, under whichever conditions. Declarations of types come after code."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            waiting += reversed([value[key] for key in sorted(value, key=lambda key: key == "types")])
