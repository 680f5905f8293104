"""Pinned packages, fetched once through the ordinary clients and unpacked under .tools/bench/."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

CACHE = Path(__file__).resolve().parents[2] / ".tools" / "bench"


class CommandError(Exception):
    pass


def run(*command, cwd=None, input=None, env=None):
    """The command's output."""
    try:
        done = subprocess.run(list(map(str, command)), cwd=cwd, input=input, env=env, capture_output=True, text=True)
    except FileNotFoundError:
        raise CommandError(f"This benchmark needs {command[0]}, which is not installed") from None
    if done.returncode:
        raise CommandError(f"{command[0]} failed: {(done.stderr or done.stdout)[-2000:]}")
    return done.stdout


def _cached(client):
    """The folder is filled in place, since programs remember where they were installed. A mark says it is whole."""

    def fetch(name, version, *more):
        folder = CACHE / client.__name__ / f"{name.replace('/', '+')}-{version}"
        mark = folder.with_name(f"{folder.name}.complete")
        if not (mark.exists() and folder.exists()):
            print(f"Fetching {name} {version}", file=sys.stderr)
            mark.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.parent.mkdir(parents=True, exist_ok=True)
            client(name, version, folder, *more)
            mark.touch()
        return folder

    return fetch


@_cached
def pip(name, version, folder):
    """The contents of a wheel, with its programs in bin/."""
    options = ["--no-deps", "--no-compile", "--only-binary=:all:", "--ignore-requires-python"]
    run(sys.executable, "-m", "pip", "install", *options, "--target", folder, f"{name}=={version}")


@_cached
def npm(name, version, folder):
    """The contents of a package, without its dependencies."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        run("npm", "pack", "--silent", f"{name}@{version}", cwd=scratch)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            archive.extractall(scratch, filter="data")
        Path(scratch, "package").rename(folder)


@_cached
def conda(name, version, folder):
    """An environment that holds one package of conda-forge, without its dependencies."""
    run("micromamba", "create", "-y", "--no-deps", "-p", folder, "-c", "conda-forge", f"{name}={version}")


@_cached
def debian(name, version, folder):
    """The files of a package, which is not installed. `version` is upstream's, as Debian's revisions come and go."""
    with tempfile.TemporaryDirectory() as scratch:
        run("apt-get", "download", f"{name}={version}-*", cwd=scratch)
        run("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), folder)


@_cached
def sdist(name, version, folder):
    """The contents of a source release, which has the tests and docs that a wheel lacks."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        options = ["--no-deps", f"--no-binary={name}", "--dest", scratch]
        run(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}")
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            archive.extractall(scratch, filter="data")
        next(path for path in Path(scratch).iterdir() if path.is_dir()).rename(folder)


@_cached
def environment(name, version, folder):
    """A virtual environment that holds a package and its dependencies."""
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", f"{name}=={version}")


@_cached
def node_modules(name, version, folder):
    """A package and its dependencies, with their programs in node_modules/.bin/."""
    run("npm", "install", "--no-audit", "--no-fund", "--prefix", folder, f"{name}@{version}")
