"""What the benchmarks share. They need a quiet Linux machine and PHRASEME_DATA."""

import json
import lzma
import os
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

DATA = Path(os.environ["PHRASEME_DATA"])
PHRASEME = Path(sys.executable).with_name("phraseme")
HERE = Path(__file__).parent
PEERS, REMERGE = (HERE.parent / f".venv-{name}/bin/python" for name in ("peers", "remerge"))  # from `make peers`
# The peers get the allocator settings that phraseme gives itself.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


def addresses():
    return lzma.decompress((DATA / "sotu/sotu.txt.xz").read_bytes()).decode().splitlines()


def measure(*command, repeats=1):
    """Seconds and peak gigabytes, of the median run. A child starts with its parent's peak, so stay small."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        runs.append((time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9))
    return sorted(runs)[repeats // 2]


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Side:
    """A process that does jobs on request and stays warm. By default it is the peers'."""

    def __init__(self, python=PEERS, script="peer.py"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        environment = os.environ | (ALLOCATOR if python == PEERS else {})
        self.process, self.peak = subprocess.Popen([python, HERE / script], text=True, env=environment, **pipes), None

    def seconds(self, job, **arguments):
        print(json.dumps([job, arguments]), file=self.process.stdin, flush=True)
        taken, self.peak = json.loads(self.process.stdout.readline())
        return taken

    def close(self):
        self.process.communicate()


def serve(jobs):
    """The other end of a Side."""
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        job, arguments = json.loads(line)
        taken = seconds(partial(jobs[job], **arguments))
        print([taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9], file=answers, flush=True)
