"""The files that an import can mean: those that git tracks or would offer to.

Hooks resolve imports too, so this never runs `git status`. The index is listed once a candidate is found on disk, and
the work tree is searched only if that candidate is untracked.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.git.workfiles import WorkFiles
from gitmem.util.paths import folders_of

PACKAGE_FILE = "__init__.py"
MANIFEST = "package.json"


class ProjectFiles:
    """The files of one checkout. Ignored files, such as build output, do not count."""

    def __init__(self, checkout: Checkout) -> None:
        self._files = checkout.files
        self._cache = checkout.cache
        self._matching = checkout.matching
        self.packages_consulted = False  # Whether any answer so far has depended on `packages_stamp`.

    def has_file(self, path: str) -> bool:
        """Return whether a file exists and is not ignored."""
        if _is_outside(path) or not self._files.is_file(path):
            return False
        return path in self._tracked or path in self._untracked

    def has_folder(self, path: str) -> bool:
        """Return whether git sees files anywhere below a folder."""
        if path in self._tracked_folders:
            return True
        return not _is_outside(path) and not self._files.is_missing(path) and path in self._untracked_folders

    def package_roots(self, name: str) -> list[str]:
        """Return the folders that hold a top-level Python package, such as `packages/core/src` for `core`.

        Only tracked packages are found, since looking for others would mean walking the work tree every time.
        """
        self.packages_consulted = True
        roots = []
        for root in self._packages.get(name, ()):  # The work tree may differ from the index.
            exists = self._files.is_file(posixpath.join(root, name, PACKAGE_FILE))
            if exists and not self.has_file(posixpath.join(root, PACKAGE_FILE)):
                roots.append(root)
        return roots

    def manifests(self, folder: str, glob: str) -> set[str]:
        """Return the tracked package.json files that a glob matches, starting from a folder."""
        self.packages_consulted = True
        prefix = f"{folder}/" if folder else ""
        inside = (path.removeprefix(prefix) for path in self._packages.get(MANIFEST, ()) if path.startswith(prefix))
        return {prefix + path for path in self._matching(f"/{glob}", inside)}

    @cached_property
    def packages_stamp(self) -> str:
        """Text that changes when a top-level Python package or a package.json starts or stops being tracked."""
        return key_of(self._packages)

    @cached_property
    def _packages(self) -> Mapping[str, Sequence[str]]:
        """The folders that hold each top-level Python package, and under MANIFEST, the path of each such file."""
        tracking = self._files.tracking_stamp()
        if not tracking:
            return self._list_packages()
        key = key_of("packages", self._files.repo.git_dir)
        packages: Mapping[str, Sequence[str]] | None = self._cache.get(key, repr(tracking))
        if packages is None:
            packages = self._list_packages()
            self._cache.put(key, packages, repr(tracking))
        return packages

    def _list_packages(self) -> Mapping[str, Sequence[str]]:
        manifests = sorted(path for path in self._tracked if path.endswith(f"/{MANIFEST}"))
        return _top_level_packages(self._tracked) | {MANIFEST: manifests}

    @cached_property
    def _tracked(self) -> Collection[str]:
        if not isinstance(self._files, WorkFiles):
            return self._files.paths
        return self._files.tracked

    @cached_property
    def _untracked(self) -> Collection[str]:
        if not isinstance(self._files, WorkFiles):
            return ()
        listed = self._files.repo.git.fields("ls-files", "-z", "--others", "--exclude-standard")
        return {path for path in listed if not path.endswith("/")}  # Such a row is another repository.

    @cached_property
    def _tracked_folders(self) -> set[str]:
        return _folders_above(self._tracked)

    @cached_property
    def _untracked_folders(self) -> set[str]:
        return _folders_above(self._untracked)


def join(*parts: str) -> str:
    """Return the parts as one normal path. The root is the empty path."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(folder: str) -> list[str]:
    """Return a folder and those above it, ending with the root."""
    return [*folders_of(f"{folder}/"), ""]


def _is_outside(path: str) -> bool:
    return path.startswith(("../", "/"))


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        for folder in folders_of(path):
            if folder in folders:
                break
            folders.add(folder)
    return folders


def _top_level_packages(paths: Collection[str]) -> dict[str, list[str]]:
    """Return the folders that hold each package which is not inside another."""
    ending = f"/{PACKAGE_FILE}"
    packages: dict[str, list[str]] = {}
    for package in sorted(path.removesuffix(ending) for path in paths if path.endswith(ending)):
        root, _, name = package.rpartition("/")
        if posixpath.join(root, PACKAGE_FILE) not in paths:
            packages.setdefault(name, []).append(root)
    return packages
