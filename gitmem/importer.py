"""Loading gitmem's own modules with less searching, for the program only.

Python's general search costs more than most of our modules take to run, and a hook loads some seventy of them. This
finder goes straight to the bytecode that Python keeps, and leaves to Python whatever is missing, outdated or unusual.
"""

from __future__ import annotations

import marshal
import os
import sys

# The same as in `importlib.machinery`, whose own import would cost part of what is saved.
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from collections.abc import Sequence
from types import ModuleType


class _Loader(SourceFileLoader):
    def __init__(self, name: str, folder: str, stem: str) -> None:
        """Bytecode is current if its header has the source's time and size, as in PEP 552."""
        super().__init__(name, f"{folder}/{stem}.py")
        source = os.stat(self.path)
        with open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", buffering=0) as file:
            data = file.readall()
        stamp = (int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32).to_bytes(8, "little")
        if not data.startswith(MAGIC_NUMBER + bytes(4) + stamp):
            raise ValueError(f"The bytecode of {name} is outdated")
        self._code = marshal.loads(data[16:])

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.path
        exec(self._code, vars(module))


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("gitmem."):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        if package := not os.access(f"{folder}/{stem}.py", os.F_OK):
            folder, stem = f"{folder}/{stem}", "__init__"
        try:
            loader = _Loader(name, folder, stem)
        except (OSError, ValueError, EOFError):
            return None
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.submodule_search_locations = [folder] if package else None
        return spec


def install() -> None:
    if not sys.flags.optimize and sys.pycache_prefix is None:  # With either, Python keeps bytecode elsewhere.
        sys.meta_path.insert(0, _Finder())
