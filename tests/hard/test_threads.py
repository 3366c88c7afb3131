"""The same bits from any thread and any child, on any number of workers."""

import os
import platform
import sys

from hard_cases import run

JOBS = """
    import hashlib, multiprocessing, sys, threading
    from concurrent.futures import ThreadPoolExecutor
    from hard_cases import CALLS, arguments, generated

    def job(call):
        module, name = generated(call[0]), call[1]
        size, count = (3, 700) if module.KIND == "radial" else (5, 9001)
        many = {"n": count, "m": count} if module.KIND == "radial" else {"a": 300, "b": 300}
        arrays, values = arguments(module, name, size, (count,), **many)
        return call, hashlib.sha256(getattr(module, name)(*arrays, **values).tobytes()).hexdigest()

    def in_child(method):
        with multiprocessing.get_context(method).Pool(1) as pool:
            return pool.map_async(job, CALLS).get(100)

    if __name__ == "__main__":
        sys.setswitchinterval(1e-4)
        [generated(module) for module, _ in CALLS]
        with ThreadPoolExecutor(6) as threads:  # first calls race, and forks come in between
            running = threads.map(job, sorted(CALLS * 3) + CALLS)
            found = {item for method in sys.argv[1:] for item in in_child(method)} | {*running}

        def last():  # a thread that outlives the main one
            threading.main_thread().join()
            print(len(found | {*map(job, CALLS)}) == len(CALLS), sorted(found))

        threading.Thread(target=last).start()
"""


def test_threads_and_children_on_any_number_of_workers(tmp_path):
    alone = run(tmp_path, JOBS, NUMBA_NUM_THREADS="1")
    assert alone.startswith("True")
    assert run(tmp_path, JOBS, "fork", "spawn", NUMBA_NUM_THREADS="5") == alone


def test_a_fork_while_another_thread_compiles(tmp_path):
    code = """
        import multiprocessing, threading, time, bregkit as bk
        from numba.core.compiler_lock import global_compiler_lock
        from bregkit.symbolic.catalogue import euclidean

        def fork_during(work):
            thread = threading.Thread(target=work)
            thread.start()
            while thread.is_alive() and "count=0" in repr(global_compiler_lock._lock):
                time.sleep(1e-3)
            child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
            child.start(), thread.join(), child.join(200)
            print(child.exitcode)

        fork_during(lambda: bk.compile(euclidean))
        fork_during(lambda: bk.compile(euclidean).metric([1.0]))
    """
    assert run(tmp_path, code) == "0\n0\n"


PRANGE = """
    import numba, numpy as np
    from hard_cases import generated

    shannon, logsumexp, logdet, kernel = map(
        generated, ("shannon", "logsumexp", "logdet", "gaussian_kernel")
    )

    def each(p, X):
        out = np.empty((len(p), 4))
        for i in numba.prange(len(p)):
            out[i, 0] = shannon.divergence(p[i], p[0])
            out[i, 1] = logsumexp.potential(p[i])
            out[i, 2] = logdet.divergence(X[i], X[0])
            out[i, 3] = kernel.mmd2(X[i], X[0], 1.5)
        return out

    p = np.random.default_rng(0).random((40, 3))
    X = p[:, None] * p[..., None] + np.eye(3)
    found = numba.njit(each, parallel=True, cache=True)(p, X)
    print(numba.threading_layer(), np.array_equal(found, each(p, X)))
"""


def test_a_users_parallel_loop_under_each_layer(tmp_path):
    """It is compiled once: the layer is chosen when a process loads it."""
    has_wheels = (sys.platform, platform.machine()) == ("linux", "x86_64")
    # The tbb wheel puts its library where the loader does not look.
    paths = os.pathsep.join(filter(None, [f"{sys.prefix}/lib", os.getenv("LD_LIBRARY_PATH")]))
    settings = {"NUMBA_NUM_THREADS": "4", "LD_LIBRARY_PATH": paths}
    for layer in ["workqueue", *["omp", "tbb"] * has_wheels]:
        assert run(tmp_path, PRANGE, NUMBA_THREADING_LAYER=layer, **settings) == f"{layer} True\n"
