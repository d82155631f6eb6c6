"""How many cores this process may use. loky can tell too, but importing it would slow every start."""

import os
from contextlib import suppress
from math import ceil
from pathlib import Path

# A container's quota and its period, in version 2 and version 1 of control groups.
_QUOTAS = ("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")


def cpu_count(control_groups: Path = Path("/sys/fs/cgroup")) -> int:
    """The number of cores within this process's affinity and its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTAS:
        with suppress(OSError, ValueError):
            quota, period = (int(n) for name in names for n in (control_groups / name).read_text().split())
            count = min(count, ceil(quota / period)) if quota > 0 else count
    return count


def worker_count(workers: int | None) -> int:
    """As many as were asked for, or else one a core."""
    return max(workers or cpu_count(), 1)
