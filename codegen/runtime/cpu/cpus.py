"""How many threads the machine, the environment and the user's other libraries allow."""

import math
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from numba.np.ufunc import parallel


def _numbers(*paths: Path) -> list[int]:
    return [int(word) for path in paths for word in path.read_text().split()]


def quota(root: Path = Path("/")) -> float:
    """The CPUs that Linux's control groups allow this process, which its affinity does not show."""
    least, mount = math.inf, root / "sys/fs/cgroup"
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            # Version 2 names no controllers. A container may see its own group as the root.
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            group = Path(name.lstrip("/"))
            for folder in (mount / controllers / part for part in (group, *group.parents)):
                with suppress(OSError, ValueError):  # no such file, or the word "max"
                    allowed, period = _numbers(*(folder / file for file in files))
                    least = min(least, allowed / period) if allowed > 0 else least
    return least


def available() -> int:
    """The most threads that this process may use. More than it has CPUs would only take turns."""
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    limits = [numba.config.NUMBA_NUM_THREADS, cpus, math.ceil(min(quota(), cpus))]
    outermost = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if outermost.isdecimal() and "NUMBA_NUM_THREADS" not in os.environ:
        limits.append(int(outermost) or cpus)
    return int(min(limits))


class Limits:
    """What a running program has asked of numba, threadpoolctl and PyTorch's data loader."""

    def __init__(self, size: int) -> None:
        self.size = self.threadpoolctl = size
        self.earlier: list[Any] = []
        with suppress(ImportError, AttributeError):  # it is optional, and `register` is from 3.2
            self._register("threadpoolctl" in sys.modules, import_module("threadpoolctl"))

    def _register(self, was_loaded: bool, library: Any) -> None:
        # A limit from before now has reached only the other libraries, so we follow those.
        if was_loaded and not any(name.endswith("_NUM_THREADS") for name in os.environ):
            others = library.ThreadpoolController().lib_controllers
            self.earlier = [other for other in others if other.num_threads < self.size]
        limits = self

        class Controller(library.LibController):  # type: ignore[misc]
            user_api, internal_api = "openmp", "bregkit"
            filename_prefixes = "libllvmlite", "llvmlite"  # it needs a loaded library to find

            def get_num_threads(self) -> int:
                return limits.threadpoolctl

            def set_num_threads(self, count: int) -> None:
                limits.threadpoolctl = count

            def get_version(self) -> None:
                return None

        library.register(Controller)

    def threads(self) -> int:
        limits = [self.size, self.threadpoolctl]
        if self.earlier:
            limits.append(max(other.num_threads for other in self.earlier))
        # numba.get_num_threads would start its threading layer, and takes locks that a fork copies.
        if from_numba := vars(parallel).get("_get_num_threads"):
            limits.append(from_numba())
        worker_info = getattr(sys.modules.get("torch.utils.data"), "get_worker_info", None)
        if worker_info and worker_info():
            limits.append(sys.modules["torch"].get_num_threads())
        return max(min(limits), 1)
