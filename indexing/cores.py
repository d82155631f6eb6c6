"""How many cores this process may use."""

import os
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path


@cache
def cpu_count() -> int:
    """Within its affinity and its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, ceil(quota / period))
    return count
