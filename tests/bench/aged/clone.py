"""A member's clone, driven through git and the library."""

import os
from unittest.mock import patch

import gitmem
from tests.bench.claims.projects import borrow_objects
from tests.bench.downloads import run

# The folders of a scene. A relative URL lets the whole of it be copied anywhere.
AUTHOR, TEAMMATE, REMOTE = "work", "teammate", "remote.git"
_REMOTE_URL = f"../{REMOTE}"


def library_in(site):
    """A context in which the library sees the site's environment, and none of the user's settings."""
    return patch.dict(os.environ, site.env, clear=True)


def new_remote(site, folder, source):
    """Return an empty bare repository that can read the objects of `source`, and serves partial clones."""
    remote = folder / REMOTE
    site.git(folder, "init", "--bare", "-b", "main", remote)
    borrow_objects(remote, source)
    for key, value in {"uploadpack.allowFilter": "true", "receive.autoGc": "false"}.items():
        site.git(remote, "config", key, value)
    return remote


class Clone:
    def __init__(self, site, path):
        self._site, self.path = site, path

    @classmethod
    def of_remote(cls, site, path, *options):
        """Clone the remote beside `path`. Nothing of gitmem is set up yet."""
        quiet = ("--config", "gc.auto=0", "--config", "maintenance.auto=false")
        site.git(path.parent, "clone", *quiet, *options, REMOTE, path)
        site.git(path, "remote", "set-url", "origin", _REMOTE_URL)
        return cls(site, path)

    @property
    def api(self):
        return gitmem.Repository(self.path)

    def git(self, *args, hooks=False):
        if hooks:
            return run("git", *args, cwd=self.path, env=self._site.env)
        return self._site.git(self.path, *args)

    def mem(self, *args):
        return self._site.mem(self.path, *args)

    def set_up_agent(self):
        (self.path / ".git/info/exclude").write_text("/.claude/\n/.mcp.json\n")
        self.mem("setup", "claude")

    def change(self, path):
        """Add a line to a file. It is a statement in Python, and does no harm in any other text."""
        with (self.path / path).open("a") as file:
            file.write("CHANGED = True\n")

    def commit_change(self, path, *, hooks):
        self.change(path)
        self.git("commit", "-qam", "Change", hooks=hooks)
