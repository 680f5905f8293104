"""What Windows does in its own way. Only `system` imports this."""

import contextlib
import json
import os
import shlex
import shutil
import struct
import subprocess
import sys
from functools import cache
from typing import Any

assert sys.platform == "win32"  # For any other system, mypy passes over the rest.

# A lock keeps others from reading what it covers, so it covers one byte far beyond the end of the file.
_LOCKED_BYTE = (0, 2**30)  # The low and the high half of its offset.
_FAIL_IMMEDIATELY, _EXCLUSIVE = 1, 2  # Flags of LockFileEx.
_LOCK_VIOLATION = 33
_LIST_PROCESSES = (
    "[Console]::OutputEncoding = [Text.Encoding]::UTF8; "
    "Get-CimInstance Win32_Process | Select-Object ProcessId, ParentProcessId, CommandLine | ConvertTo-Json"
)
_SECONDS = 5  # For the programs that list and end processes.


def spawn(command: list[str], *, detached: bool, **options: Any) -> "subprocess.Popen[bytes]":
    """Start a program. A `detached` one has no window, and does not get our Ctrl-C."""
    # Otherwise a git.exe in the current folder, which holds the code that is being read, would come before PATH.
    os.environ.setdefault("NODEFAULTCURRENTDIRECTORYINEXEPATH", "1")
    flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW if detached else 0
    return subprocess.Popen(command, creationflags=flags, **options)


def _output_of(*command: str) -> bytes:
    """Return what a program prints, or nothing if it cannot be run in time."""
    with (
        contextlib.suppress(OSError, subprocess.TimeoutExpired),
        spawn(
            list(command), detached=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process,
    ):
        try:
            return process.communicate(timeout=_SECONDS)[0]
        finally:
            process.kill()
    return b""


def end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process and all that it has started. Windows has no way to ask them."""
    if process.poll() is None:
        _output_of("taskkill", "/T", "/F", "/PID", str(process.pid))
        process.kill()


def shell() -> str:
    """Return the `sh` of Git for Windows. It is on PATH only for what git itself starts."""
    git_folder = os.path.dirname(shutil.which("git") or "")
    beside_git = os.pathsep.join(os.path.join(git_folder, up, "bin") for up in ("..", "../.."))
    return shutil.which("sh") or (git_folder and shutil.which("sh", path=beside_git)) or "sh"


def parent_and_arguments(pid: int) -> tuple[int, list[str]]:
    """Return the id of a process's parent, and its own arguments. The program is named without folder and `.exe`."""
    parent, line = _processes().get(pid, (0, ""))
    try:
        program, *arguments = (word.strip('"') for word in shlex.split(line, posix=False))
    except ValueError:
        return parent, []
    return parent, [os.path.basename(program).lower().removesuffix(".exe"), *arguments]


@cache
def _processes() -> dict[int, tuple[int, str]]:
    """Return the parent and the command line of every process. PowerShell is slow to start, so it is asked once."""
    listed = _output_of("powershell", "-NoProfile", "-NonInteractive", "-Command", _LIST_PROCESSES)
    try:
        return {row["ProcessId"]: (row["ParentProcessId"], row["CommandLine"] or "") for row in json.loads(listed)}
    except (ValueError, TypeError, KeyError):
        return {}


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Lock an open file without waiting, and return whether that worked."""
    import ctypes
    import msvcrt

    flags = _FAIL_IMMEDIATELY | (0 if shared else _EXCLUSIVE)
    # An OVERLAPPED structure: two words, the offset, and an event.
    place = struct.pack("PPIIP", 0, 0, *_LOCKED_BYTE, 0)
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
    lock_file = ctypes.WinDLL("kernel32", use_last_error=True).LockFileEx
    if lock_file(handle, flags, 0, 1, 0, ctypes.create_string_buffer(place)):
        return True
    if ctypes.get_last_error() != _LOCK_VIOLATION:
        raise ctypes.WinError(ctypes.get_last_error())
    return False
