"""Every call that is particular to an operating system. The longer ones for Windows are in `windows`.

A port to another system starts and ends here, apart from the shell scripts in `hooks/`.
"""

import contextlib
import io
import os
import signal
import stat
import subprocess
import sys
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

if sys.platform == "win32":
    from gitmem.util import windows

REPLACES_OPEN_FILES = sys.platform != "win32"  # Whether a file can be replaced or deleted while it is open.

_children: "WeakSet[subprocess.Popen[bytes]]" = WeakSet()  # Those that we may be waiting for.
_cancel_timers: list[Callable[[], None]] = []

# Processes


def spawn(command: list[str], *, detached: bool = False, **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program. A `detached` one has no terminal, and leads a group that `terminate` ends as a whole."""
    if sys.platform == "win32":
        process = windows.spawn(command, detached=detached, **options)
    else:
        process = subprocess.Popen(command, start_new_session=detached, **options)
    _children.add(process)
    return process


def terminate(process: "subprocess.Popen[bytes]", *, detached: bool, force: bool) -> None:
    """Ask a process to end, or with `force` kill it. The children of a `detached` one go with it."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform != "win32":
            send = os.killpg if detached else os.kill
            send(process.pid, signal.SIGKILL if force else signal.SIGTERM)
        elif force:
            process.kill()
        else:
            windows.end_with_children(process)


def terminate_self() -> None:
    """End this process at once, from any thread."""
    os._exit(1)


def keep_exit_statuses() -> None:
    """Undo a caller's ignoring of SIGCHLD, under which every child would seem to succeed."""
    if hasattr(signal, "SIGCHLD"):
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def use_plain_streams() -> None:
    """Have the standard streams carry UTF-8 and LF, as git's do. On Windows a pipe gets a code page and CRLF."""
    if sys.platform == "win32":
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(
                    encoding="utf-8", errors=stream.errors, newline=None if stream is sys.stdin else "\n"
                )


def is_windows_console(stream: io.TextIOWrapper) -> bool:
    """Return whether a stream goes to a console of Windows, which shows bytes that are written to its file wrongly."""
    return sys.platform == "win32" and stream.isatty()


def shell_command(line: str, *arguments: str) -> list[str]:
    """Return the command that has the shell run a line. The arguments become its `"$@"`, and are not interpreted."""
    shell = "sh"
    if sys.platform == "win32":
        shell = windows.shell()
    return [shell, "-c", line, "sh", *arguments]


def parent_and_arguments(pid: int) -> tuple[int, list[str]]:
    """Return the id of a process's parent, and the process's own arguments. Both are empty if it is unknown."""
    if sys.platform == "win32":
        return windows.parent_and_arguments(pid)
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
    cancel_interrupt()
    if sys.platform != "win32" and hasattr(signal, "SIGALRM"):
        signal.signal(signal.SIGALRM, lambda number, frame: interrupt())
        signal.alarm(seconds)
    else:
        _interrupt_from_thread(seconds, interrupt)


def _interrupt_from_thread(seconds: int, interrupt: Callable[[], None]) -> None:
    """A signal that is only simulated ends no wait for a child, so the children are ended too."""
    import _thread
    import threading

    def expire() -> None:
        children = list(_children)
        _thread.interrupt_main(signal.SIGTERM)
        for child in children:
            if child.poll() is None:
                terminate(child, detached=False, force=False)

    signal.signal(signal.SIGTERM, lambda number, frame: interrupt())
    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    _cancel_timers.append(timer.cancel)


def cancel_interrupt() -> None:
    if hasattr(signal, "alarm"):
        signal.alarm(0)
    while _cancel_timers:
        _cancel_timers.pop()()


# Files


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Lock an open file without waiting, and return whether that worked. Closing the file, or dying, releases it.

    This must stay `flock`: other releases of gitmem may be running in the same clone, and they lock with it.
    """
    if sys.platform == "win32":
        return windows.try_lock(descriptor, shared=shared)
    import fcntl

    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def set_mode(descriptor: int, mode: int) -> None:
    """Set the permissions of an open file. On Windows it has those of its folder."""
    if hasattr(os, "fchmod"):
        os.fchmod(descriptor, mode)


def is_plain_path(path: str) -> bool:
    """Return whether a stored path means here what it means to git. To Windows, `..\\x` and `C:x` lie elsewhere."""
    return sys.platform != "win32" or not ("\\" in path or ":" in path)


def is_executable(path: str | os.PathLike[str]) -> bool:
    return os.access(path, os.X_OK)


def is_own_folder(path: str) -> bool:
    """Return whether a path is a real folder, not a link, that belongs to this user."""
    found = os.lstat(path)
    return stat.S_ISDIR(found.st_mode) and (not hasattr(os, "getuid") or found.st_uid == os.getuid())


def user_temporary_path(name: str) -> str:
    """Return a path in the temporary folder that is the same each time for this user, and differs for others."""
    if hasattr(os, "getuid"):
        return os.path.join(os.environ.get("TMPDIR") or "/tmp", f"{name}-{os.getuid()}")
    import tempfile

    return os.path.join(tempfile.gettempdir(), name)  # On Windows, each user has their own.


# The desktop


def has_display() -> bool:
    """Return whether a graphical program could show a window to this user."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_TTY" not in os.environ


def open_command(url: str) -> list[str]:
    """Return the command that opens a URL in the user's usual program."""
    if sys.platform == "win32":
        return ["rundll32", "url.dll,FileProtocolHandler", url]
    return ["open" if sys.platform == "darwin" else "xdg-open", url]
