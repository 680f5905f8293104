"""Every call that is particular to an operating system. These are for Linux and macOS.

A port to another system starts and ends in this file, apart from the shell scripts in `hooks/`.
"""

import contextlib
import fcntl
import os
import signal
import stat
import subprocess
import sys
from collections.abc import Callable
from typing import Any

# Processes


def spawn(command: list[str], *, detached: bool = False, **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program. A `detached` one has no terminal, and leads a group that `terminate` ends as a whole."""
    return subprocess.Popen(command, start_new_session=detached, **options)


def terminate(process: "subprocess.Popen[bytes]", *, detached: bool, force: bool) -> None:
    """Ask a process to end, or with `force` kill it. The children of a `detached` one go with it."""
    send = os.killpg if detached else os.kill
    with contextlib.suppress(ProcessLookupError, PermissionError):
        send(process.pid, signal.SIGKILL if force else signal.SIGTERM)


def terminate_self() -> None:
    """End this process at once, from any thread."""
    os.kill(os.getpid(), signal.SIGKILL)


def keep_exit_statuses() -> None:
    """Undo a caller's ignoring of SIGCHLD, under which every child would seem to succeed."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def shell_command(line: str, *arguments: str) -> list[str]:
    """Return the command that has the shell run a line. The arguments become its `"$@"`, and are not interpreted."""
    return ["sh", "-c", line, "sh", *arguments]


def parent_and_arguments(pid: int) -> tuple[int, list[str]]:
    """Return the id of a process's parent, and the process's own arguments. Both are empty if it is unknown."""
    if os.path.isdir("/proc/self"):
        return _describe_from_proc(pid)
    return _describe_from_ps(pid)


def _describe_from_proc(pid: int) -> tuple[int, list[str]]:
    try:
        with open(f"/proc/{pid}/stat", "rb") as status, open(f"/proc/{pid}/cmdline", "rb") as command:
            # The program's name stands in brackets and may hold spaces. The parent is the second field after it.
            parent = int(status.read().rpartition(b")")[2].split()[1])
            return parent, os.fsdecode(command.read()).split("\0")
    except OSError:
        return 0, []


def _describe_from_ps(pid: int) -> tuple[int, list[str]]:
    """`ps` does not show where arguments end, so one that holds a space comes back as two."""
    try:
        listed = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], stderr=subprocess.DEVNULL)
        parent, *arguments = os.fsdecode(listed).split()
        return int(parent), arguments
    except (OSError, ValueError, subprocess.CalledProcessError):
        return 0, []


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


# Time limits


def interrupt_after(seconds: int, interrupt: Callable[[], None]) -> None:
    """Have `interrupt` called in the main thread after so long, whatever it is doing. It replaces an earlier one."""
    signal.signal(signal.SIGALRM, lambda number, frame: interrupt())
    signal.alarm(seconds)


def cancel_interrupt() -> None:
    signal.alarm(0)


# Files


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Lock an open file without waiting, and return whether that worked. Closing the file, or dying, releases it.

    This must stay `flock`: other releases of gitmem may be running in the same clone, and they lock with it.
    """
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def set_mode(descriptor: int, mode: int) -> None:
    """Set the permissions of an open file."""
    os.fchmod(descriptor, mode)


def is_executable(path: str | os.PathLike[str]) -> bool:
    return os.access(path, os.X_OK)


def is_own_folder(path: str) -> bool:
    """Return whether a path is a real folder, not a link, that belongs to this user."""
    found = os.lstat(path)
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid()


def user_temporary_path(name: str) -> str:
    """Return a path in the temporary folder that is the same each time for this user, and differs for others."""
    return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"{name}-{os.getuid()}")


# The desktop


def has_display() -> bool:
    """Return whether a graphical program could show a window to this user."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform == "darwin" and "SSH_TTY" not in os.environ


def open_command(url: str) -> list[str]:
    """Return the command that opens a URL in the user's usual program."""
    return ["open" if sys.platform == "darwin" else "xdg-open", url]
