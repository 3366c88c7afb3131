"""A good guest in the user's process: its floating-point mode, its signals and its threads."""

import ctypes
import ctypes.util
import math
import platform
import threading
import time
from contextlib import contextmanager

import mpmath
import numba
import numpy as np
import pytest
import threadpoolctl
import torch
from hard_cases import CALLS, arguments, generated, run

from bregkit.generated import burg, shannon
from bregkit.generated._runtime.compiler import fenv, status_flags
from bregkit.generated._runtime.cpu import cpus, pool
from bregkit.generated._runtime.matrix import batches, eigen


@contextmanager
def flushing():
    assert torch.set_flush_denormal(True)
    try:
        yield
        assert fenv.changed(), "the caller's mode was not put back"
    finally:
        torch.set_flush_denormal(False)


def test_flush_to_zero_reaches_no_result():
    p, q = np.array([9.556075e-306]), np.array([9.556088e-306])
    with mpmath.workprec(200):
        ratio = mpmath.mpf(p[0]) / q[0]
        true = float(ratio - mpmath.log(ratio) - 1)
    in_njit = numba.njit(lambda p, q: burg.divergence(p, q))
    in_njit(p, q)
    with flushing():
        found = burg.divergence(p, q), in_njit(p, q), burg.pairwise_divergence(p, q)
        with pytest.raises(ValueError, match="outside the domain"):
            burg.divergence(-p, q)
    np.testing.assert_allclose(found, true, rtol=1e-14)


@pytest.mark.parametrize("module, name", CALLS)
def test_every_kind_gives_the_same_bits_under_flush_to_zero(module, name):
    module = generated(module)
    arrays, values = arguments(module, name)
    arrays = [x * 1e-307 for x in arrays]
    expected = getattr(module, name)(*arrays, **values)
    with flushing():
        found = getattr(module, name)(*arrays, **values)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the constants are those of x86")
@pytest.mark.parametrize("mode", [0x400, 0x800, 0xC00])
def test_a_directed_rounding_reaches_no_result(mode):
    library = ctypes.CDLL(ctypes.util.find_library("m"))
    p, q = np.random.default_rng(0).random((2, 50, 7))
    library.fesetround(mode)
    try:
        found, kept = shannon.divergence(p, q), fenv.changed()
    finally:
        library.fesetround(0)
    assert kept and np.array_equal(found, shannon.divergence(p, q))


def test_a_process_that_flushes_from_its_start_spoils_neither_workers_nor_caches(tmp_path):
    code = """
        import numpy as np, sympy as sp, torch
        q = np.full((64, 4000), 1e-40, np.float32)
        p, tiny = np.full_like(q, 0.5), np.array([5e-324, 1e-310])
        torch.set_flush_denormal(True)
        import bregkit as bk
        x, a = sp.symbols("x a")
        positive = sp.Interval.open(0, sp.oo)
        f = bk.Potential("f", a * x * sp.log(x), domain={x: positive}, params={a: positive})
        k = bk.compile(f)
        during, slopes = k.divergence(p, q, 1), k.mirror_map(tiny, 1)
        torch.set_flush_denormal(False)
        P, Q = p.astype(float), q.astype(float)
        for found in during, *(k.divergence(p, q, 1) for _ in range(20)):
            np.testing.assert_allclose(found, (P * np.log(P / Q) - P + Q).sum(1), rtol=1e-6)
        np.testing.assert_allclose(slopes, np.log(tiny) + 1, rtol=1e-15)
        try:
            k.potential(1, a=0)
        except ValueError as error:
            print(error)
    """
    found = run(tmp_path, code, BREGKIT_CACHE_DIR=str(tmp_path), NUMBA_NUM_THREADS="2")
    assert found == "a = 0 is outside its range (0, oo)\n"


def test_flags_that_compiled_code_does_not_set_are_not_relied_on(monkeypatch):
    monkeypatch.setattr(status_flags, "_flags_in_c", lambda: 1 << 20)
    assert status_flags.range_flags.__wrapped__() == 0


def test_without_the_flags_each_step_is_tested(tmp_path):
    code = """
        from bregkit.generated._runtime.compiler import status_flags
        status_flags._flags_in_c = lambda: 0
        from bregkit.generated import burg
        print(status_flags.range_flags(), burg.divergence([1e-300], [1e300]).round(6))
    """
    assert run(tmp_path, code).split() == ["0", str(round(600 * math.log(10) - 1, 6))]


def test_no_signal_is_lost_and_none_leaves_a_job_running(tmp_path):
    """Each call is far longer than its allowance of processor time, so it must stop early."""
    code = """
        import signal, numpy as np
        from hard_cases import cap
        from bregkit import generated
        from bregkit.generated._runtime import Formula, Region, exp

        rng = np.random.default_rng(0)
        x, wide = rng.uniform(1, 2, 10**6), np.broadcast_to(rng.random(1000), (10**8, 1000))
        form = lambda p: (exp(p) + 10**200) - 10**200  # only the integer stage has the digits
        slow = Formula("slow", "p", [], Region(lambda p: p > 0, form), domain="", ulps=8)
        kl, sample = generated.shannon, rng.random((3000, 30000), np.float32)
        calls = [
            lambda n: slow.apply((x[:n],), (), -1, False),
            lambda n: kl.divergence(wide[:n], wide[0]),
            lambda n: kl.simplex_conjugate(wide[:n]),
            lambda n: generated.logsumexp.potential(wide[:n]),
        ]
        before = [call(40) for call in calls]
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        cap(40, gigabytes=6)
        for call, expected in zip(calls, before):
            for delay in rng.uniform(0.001, 0.05, 12):
                try:
                    signal.setitimer(signal.ITIMER_REAL, delay)
                    call(None)
                    print("finished")
                except KeyboardInterrupt:
                    assert np.array_equal(call(40), expected)
        print("stopped")
    """
    for threads in "12":
        assert run(tmp_path, code, NUMBA_NUM_THREADS=threads) == "stopped\n"


def test_helper_threads_take_no_more_matrices_after_a_signal():
    started, interrupted = [], threading.Event()

    def work(k):
        started.append(k)
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait()
        time.sleep(0.01)  # as a kernel drops the GIL

    with pytest.raises(KeyboardInterrupt):
        batches._in_threads(work, range(500), 2)
    assert len(started) < 500


@pytest.mark.parametrize("count, n", [(1100, 24), (40, 90)])
def test_a_long_stack_returns_to_python_between_its_eigenvalues(monkeypatch, count, n):
    owner, name = (eigen, "jacobi") if n < 64 else (np.linalg, "eigh")
    solve, counts = getattr(owner, name), []
    monkeypatch.setattr(owner, name, lambda X, *rest: counts.append(len(X)) or solve(X, *rest))
    X = np.random.default_rng(0).normal(size=(count, n, n))
    X += X.mT
    values, vectors = eigen.eigenpairs(X, abs(X).max((1, 2)))
    assert len(counts) > 2
    np.testing.assert_allclose(vectors * values[:, None] @ vectors.mT, X, atol=1e-11)


def test_a_signal_during_a_compilation_is_kept_and_breaks_nothing(tmp_path):
    code = """
        import signal, numpy as np
        from bregkit.generated import euclidean

        fired, caught = [], 0
        signal.signal(signal.SIGALRM, lambda *_: fired.append(1) or signal.default_int_handler(*_))
        while True:
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.03)
                value = euclidean.potential(np.ones(10**5))
                signal.setitimer(signal.ITIMER_REAL, 0)
                break
            except KeyboardInterrupt:
                caught += 1
        print(value, caught == len(fired) > 0)
    """
    assert run(tmp_path, code, NUMBA_CACHE_DIR=str(tmp_path)) == "50000.0 True\n"


@pytest.mark.parametrize(
    "groups, files, expected",
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "150000 100000"}, 1.5),
        ("3:cpuset:/x\n2:cpu,cpuacct:/docker/1", {"cpu,cpuacct/cpu.cfs_quota_us": "50000"}, 0.5),
        ("2:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, math.inf),
    ],
)
def test_the_quota_of_a_container(tmp_path, groups, files, expected):
    files = files | {"cpu,cpuacct/cpu.cfs_period_us": "100000", "../../../proc/self/cgroup": groups}
    for name, text in files.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert cpus.quota(tmp_path) == expected


def test_limits_from_the_environment(monkeypatch):
    monkeypatch.setattr(cpus.os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(cpus.numba.config, "NUMBA_NUM_THREADS", 64)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    for quota, omp, expected in (math.inf, "", 32), (2.5, "", 3), (8, "4,2", 4), (8, "x", 8):
        monkeypatch.setattr(cpus, "quota", lambda quota=quota: quota)
        monkeypatch.setenv("OMP_NUM_THREADS", omp)
        assert cpus.available() == expected


def test_limits_from_a_running_program():
    usual = pool.POOL.threads()
    for limit in pool.alone, lambda: threadpoolctl.threadpool_limits(1):
        with limit():
            assert pool.POOL.threads() == 1
        assert pool.POOL.threads() == usual


def test_one_pool_serves_every_package_and_only_when_it_is_asked(tmp_path):
    code = """
        import os, threading, numba, numpy as np, threadpoolctl, torch
        os.sched_getaffinity = lambda _: range(4)
        with threadpoolctl.threadpool_limits(1):
            import bregkit as bk
            from bregkit.generated import euclidean
            from bregkit.generated._runtime.cpu.pool import POOL
            print(POOL.threads())

        def workers(_=None):
            for module in euclidean, bk.compile(bk.symbolic.catalogue.euclidean):
                assert module.potential(np.ones(10**6)) == 5e5
            return sum(thread.name.startswith("bregkit") for thread in threading.enumerate())

        import bregkit.symbolic.catalogue
        workers()
        print(*torch.utils.data.DataLoader([0], num_workers=1, collate_fn=workers))
        print(workers() == POOL.threads() - 1)
        numba.set_num_threads(1)
        print(POOL.threads())
    """
    unset = """
        import os
        [os.environ.pop(name) for name in [*os.environ] if name.endswith("_NUM_THREADS")]
    """
    assert run(tmp_path, unset + code).split() == ["1", "0", "True", "1"]


def test_with_numba_switched_off_the_error_says_so(tmp_path):
    code = """
        from hard_cases import CALLS, arguments, generated

        for module, name in CALLS:
            arrays, values = arguments(generated(module), name)
            try:
                getattr(generated(module), name)(*arrays, **values)
            except RuntimeError as error:
                print("NUMBA_DISABLE_JIT" in str(error))
    """
    assert run(tmp_path, code, NUMBA_DISABLE_JIT="1").split() == ["True"] * len(CALLS)
