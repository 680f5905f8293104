"""Real code in every language, from pinned releases."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tests.bench.downloads import conda, debian, npm, pip

_TESTS = re.compile(r"(^|/)(__tests__|tests|testdata|_asm)/|_test\.go$|\.d\.ts$")


class Project(NamedTuple):
    client: Callable
    name: str
    versions: str  # Oldest first, with spaces between.
    globs: str
    root: str = "."

    @property
    def releases(self):
        return self.versions.split()

    def files(self, version=None):
        """Its sources without its tests, by path; of the last release unless one is named."""
        root = self.client(self.name, version or self.releases[-1]) / self.root
        found = {str(path.relative_to(root)): path for glob in self.globs.split() for path in root.glob(glob)}
        files = {name: found[name].read_bytes() for name in sorted(found) if not _TESTS.search(name)}
        if not files:
            raise FileNotFoundError(f"Nothing matches {self.globs} in {root}")
        return files


DJANGO = Project(pip, "django", "3.2.25 4.2.16 5.2.7", "django/**/*.py")
RICH = Project(pip, "rich", "10.16.2 11.2.0 12.6.0 13.9.4 14.2.0", "rich/**/*.py")
FLASK = Project(pip, "flask", "1.1.4 2.0.3 2.2.5 2.3.3 3.0.3 3.1.2", "flask/**/*.py")
CLICK = Project(pip, "click", "7.1.2 8.0.4 8.1.8 8.2.1 8.3.0", "click/**/*.py")
RXJS = Project(npm, "rxjs", "6.6.7 7.0.0 7.4.0 7.8.2", "src/**/*.ts")
QUERY = Project(npm, "@tanstack/query-core", "4.36.1 5.0.0 5.40.0 5.90.2", "src/**/*.ts")
GO = Project(conda, "go", "1.22.12 1.23.12 1.24.13", "crypto/**/*.go encoding/**/*.go net/http/**/*.go", "go/src")

_NATIVE = Project(npm, "react-native", "0.76.9", "")

CODE = {
    "python": [RICH, FLASK, CLICK],
    "javascript": [Project(npm, "eslint", "9.30.0", "lib/**/*.js")],
    "typescript": [RXJS, QUERY],
    "tsx": [Project(npm, "react-native-paper", "5.14.5", "src/**/*.tsx")],
    "go": [GO._replace(globs="encoding/**/*.go net/http/**/*.go")],
    "rust": [
        Project(debian, "librust-regex-syntax-dev", "0.6.27", "*/src/**/*.rs", "usr/share/cargo/registry"),
        Project(debian, "librust-semver-dev", "1.0.14", "*/src/**/*.rs", "usr/share/cargo/registry"),
        Project(debian, "librust-indexmap-dev", "1.9.2", "*/src/**/*.rs", "usr/share/cargo/registry"),
    ],
    "java": [_NATIVE._replace(globs="ReactAndroid/src/main/**/uimanager/**/*.java")],
    "c": [Project(npm, "tree-sitter", "0.22.4", "vendor/tree-sitter/lib/src/*.c")],
    "cpp": [
        _NATIVE._replace(globs="ReactCommon/yoga/**/*.cpp ReactCommon/yoga/**/*.h"),
        _NATIVE._replace(globs="ReactCommon/react/renderer/core/*.cpp ReactCommon/react/renderer/mounting/*.cpp"),
    ],
    "csharp": [Project(npm, "react-native-windows", "0.57.2", "ReactWindows/ReactNative.Shared/**/*.cs")],
    "ruby": [_NATIVE._replace(globs="scripts/**/*.rb")],
    "php": [Project(debian, "php-twig", "3.5.1", "Twig/**/*.php", "usr/share/php")],
    "kotlin": [_NATIVE._replace(globs="ReactAndroid/src/main/**/*.kt")],
    "swift": [Project(npm, "expo-modules-core", "2.2.3", "ios/Core/**/*.swift")],
    "bash": [Project(npm, "bats", "1.12.0", "lib/**/*.bash"), _NATIVE._replace(globs="scripts/**/*.sh sdks/**/*.sh")],
}


def code_in(language):
    return {path: data for project in CODE[language] for path, data in project.files().items()}
