"""What the benchmarks of whole commands share. They need a quiet Linux machine and PHRASEME_DATA."""

import lzma
import os
import subprocess
import sys
import time
from pathlib import Path

DATA = Path(os.environ["PHRASEME_DATA"])
PHRASEME = Path(sys.executable).with_name("phraseme")
# The peers get the allocator settings that phraseme gives itself.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


def addresses():
    return lzma.decompress((DATA / "sotu/sotu.txt.xz").read_bytes()).decode().splitlines()


def measure(*command, repeats=1, environment=None):
    """Seconds and peak gigabytes, of the median run. A child starts with its parent's peak, so stay small."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=os.environ | (environment or {}), **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        runs.append((time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9))
    return sorted(runs)[repeats // 2]
