"""Starts and times processes: one JSON request a line on stdin, and one reply a line on stdout.

Linux counts a parent's memory towards the peak of its child. The benchmark holds a whole workload, so it leaves the
starting to this script, which is no larger than bare Python.
"""

import json
import os
import signal
import sys
import time


def launch(command, cwd, env, streams, limit):
    os.chdir(cwd)
    modes = (os.O_RDONLY, *[os.O_WRONLY | os.O_CREAT | os.O_TRUNC] * 2)
    # A new file each time, or what an earlier command left running could write into this one's answer.
    for path in filter(os.path.exists, streams[1:]):
        os.unlink(path)
    files = [os.open(path, mode, 0o600) for path, mode in zip(streams, modes, strict=True)]
    actions = [(os.POSIX_SPAWN_DUP2, file, number) for number, file in enumerate(files)]
    start = time.perf_counter()
    child = os.posix_spawn(command[0], command, env, file_actions=actions, setsid=True, setsigdef=[signal.SIGPIPE])
    for reason in (signal.SIGALRM, signal.SIGINT):
        signal.signal(reason, lambda *_: os.killpg(child, signal.SIGKILL))
    signal.alarm(limit)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    signal.alarm(0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for file in files:
        os.close(file)
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(launch(**json.loads(line))), flush=True)
