"""Signing keys for tests of the trust policy."""

from tests.support.tools import require


def give_key(clone):
    """Give a clone a new SSH signing key, and return its line for an allowed-signers file."""
    require("ssh-keygen")
    key = clone.path.with_suffix(".key")
    clone.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    clone.git("config", "gpg.format", "ssh")
    clone.git("config", "user.signingKey", key)
    return f"{clone.path.name}@example.com {key.with_suffix('.key.pub').read_text()}"
