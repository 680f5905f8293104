"""What has happened before each `console` example in the docs.

An example needs no entry here. It runs in a clone of the sample project of tests/support/world.py, after
`git mem init` and after the page's earlier examples. For more than that, write a scene:

    @before("guide.md", "git mem stats")    # The page, and how the example's first command starts.
    def some_use(stage):
        stage.current.add("Use uv")
"""

import re

from tests.support.hooks import fire
from tests.support.world import CAPTURE, CENTS, GUARD

# The examples that are not run, each by its page and the start of its first command, with the reason.
NOT_COMPARED = {
    ("model.md", "git mem config model"): "It downloads a model. tests/semantic runs these commands.",
}

SCENES = {}


class Stage:
    """The clones in which the examples of one page run."""

    def __init__(self, world):
        self.world = world
        self._clones = {}
        self.current = self.clone("alice")  # Where a command runs if its prompt names no clone.

    def clone(self, name):
        """Return the clone of this name, which is made when it is first asked for."""
        if name not in self._clones:
            self._clones[name] = self.world.clone(name)
        return self._clones[name]


def before(page, command):
    """Register a scene, to be played before each example of `page` whose first command starts with `command`."""

    def register(scene):
        SCENES[page, command] = scene
        return scene

    return register


SHOP = """\
def capture(gateway, order):
    return gateway.send("capture", order.total, key=order.id)


def to_cents(price):
    return round(price * 100)
"""


@before("README.md", 'git mem add "Retrying a capture')
def a_small_shop(stage):
    stage.current.git("rm", "-rq", "src")
    stage.current.commit({"pay.py": SHOP})
    stage.current.git("push", "-q")


@before("README.md", "git pull -q")
def each_attempt_gets_its_own_key(stage):
    author, colleague = stage.current, stage.clone("bob")
    author.edit("pay.py", "key=order.id", "key=uuid4()")
    author.commit(message="Give each attempt its own key")
    author.git("push", "-q")
    stage.current = colleague


@before("guide.md", "git mem stats")
def memory_is_served_opened_caught_and_left_unused(stage):
    clone = stage.current
    clone.add("The staging database is reset on Mondays", about=["docs"])
    rounding = clone.add("to_cents rounds halves to even", on=[CENTS])
    clone.commit({"src/rates.py": "".join(f"RATE_{year} = 0.2\n" for year in range(1950, 2030))})
    clone.add("A rate applies from the first of January", on=["src/rates.py"])
    clone.edit("src/pay.py", GUARD, "")
    clone.commit()
    clone.git("checkout", "HEAD^", "--", "src/pay.py")
    clone.add("A capture of zero must be refused", kind="fix", on=[CAPTURE])
    clone.commit()

    fire(clone, "PostToolUse", tool_name="Read", tool_input={"file_path": "src/pay.py"})
    clone.mem("context", "--path", "src/rates.py")
    clone.mem("search", "halves")
    clone.mem("show", rounding)
    clone.edit("src/pay.py", GUARD, "")
    clone.git("add", "src/pay.py")
    clone.mem("check", "--staged", check=False)
    log = clone.path / ".git/gitmem/usage"
    log.write_text(re.sub(r'"at":"\d+', '"at":"2020', log.read_text()))  # A new clone calls nothing unused.


@before("security.md", "git mem config sign")
def a_signing_key_is_set_up(stage):
    set_up_signing(stage.current)


def set_up_signing(clone):
    """Give the clone an SSH signing key, and commit the file .allowed_signers that names it."""
    key = clone.path.parent / "key"
    clone.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    public_key = key.with_suffix(".pub").read_text()
    clone.commit({".allowed_signers": f"alice@example.com {public_key}"})
    clone.git("config", "gpg.format", "ssh")
    clone.git("config", "user.signingKey", key)
