"""Emitted functions inside njit code, threads and other processes."""

import os
import subprocess
import sys
import textwrap

import numba
import numpy as np
import pytest

from bregkit.generated import logsumexp, shannon, tsallis

P, Q = np.random.default_rng(0).random((2, 3, 2500))


@numba.njit
def everything(p, q, alpha):
    theta = tsallis.mirror_map(p, alpha)
    sums = (
        tsallis.potential(p, alpha),
        tsallis.entropy(p, alpha),
        tsallis.cross_entropy(p, q, alpha),
        tsallis.divergence(p, q, alpha=alpha),
        tsallis.jensen_divergence(p, q, alpha),
        tsallis.conjugate(theta, alpha),
    )
    maps = tsallis.inverse_mirror_map(theta, alpha), tsallis.natural_gradient(p, q, alpha)
    return sums, theta, maps, tsallis.metric(p, alpha), tsallis.score(q, alpha)


@numba.njit
def kl(p, q):
    return shannon.divergence(p, q)


def test_njit_gives_what_python_gives():
    p, q = P[0, :90:3], Q[0, :30]
    np.testing.assert_equal(everything(p, q, 2), everything.py_func(p, q, 2))


@pytest.mark.parametrize(
    ("p", "q"),
    [
        (P[0], Q[0]),
        (P[0].astype(np.float32), Q[0].astype(np.float32)),
        (P[0], Q[0, :1]),
        (P[0, :0], Q[0, :0]),
        (P, Q[0]),
        (np.arange(3), 0.5),
        (np.array([7.0]), np.array([5e-324])),
    ],
)
def test_other_types_and_shapes(p, q):
    np.testing.assert_allclose(kl(p, q), shannon.divergence(p, q), rtol=1e-15)


@pytest.mark.parametrize(("module", "p"), [(shannon, P), (logsumexp, P[0]), (logsumexp, P[None])])
def test_pairwise_in_njit(module, p):
    table = numba.njit(lambda p, q: module.pairwise_divergence(p, q))(p, Q)
    np.testing.assert_array_equal(table, module.pairwise_divergence(p, Q), strict=True)


def test_errors_in_njit_name_their_cause():
    with pytest.raises(ValueError, match=r"q\[1\] = -2.0 is outside"):
        kl(np.ones(2), np.array([1.0, -2]))
    with pytest.raises(ValueError, match="do not broadcast"):
        kl(np.ones(2), np.ones(3))


def test_temporaries_outlive_the_call_and_its_error():
    shifted = numba.njit(lambda p, by: shannon.divergence(p + 1, p + by))
    p = np.arange(300_000.0)  # so large that freeing it unmaps it
    assert shifted(p, 2.0) == pytest.approx(shannon.divergence(p + 1, p + 2), rel=1e-15)
    with pytest.raises(ValueError, match="is outside") as caught:
        shifted(p, -1.0)
    held = [x for frame in caught.traceback for x in frame.locals.values()]
    assert any(np.array_equal(x, p - 1) for x in held if isinstance(x, np.ndarray))


def run(folder, code, **environment):
    (folder / "script.py").write_text(textwrap.dedent(code))
    command = [sys.executable, "-W", "error", "-W", "ignore::DeprecationWarning", "script.py"]
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_caller_can_be_cached_and_parallel(tmp_path):
    code = """
        import numba, numpy as np
        from bregkit.generated import shannon

        @numba.njit(cache=True, parallel=True)
        def rows(p, q):
            out = np.empty(len(p))
            for i in numba.prange(len(p)):
                out[i] = shannon.divergence(p[i], q[i])
            return out

        p, q = np.random.default_rng(0).random((2, 64, 9))
        q[::7] = 5e-324  # the slow stages, from numba's threads
        print(np.array_equal(rows(p, q), shannon.divergence(p, q)), len(rows.stats.cache_hits))
    """
    assert run(tmp_path, code) == "True 0\n"
    command = [sys.executable, "script.py"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "True 1\n"


def test_code_cached_by_different_processes_is_not_confused(tmp_path):
    code = """
        import os, numba, numpy as np
        from bregkit.generated import euclidean

        @numba.njit(cache=True)
        def d(p):
            return euclidean.entropy(p)

        @numba.njit(cache=True)
        def f(p):
            return euclidean.potential(p)

        for name in os.environ["WANTED"]:
            print(*euclidean.simplex_map(np.array([0.5, 0, -3], name)), globals()[name](np.ones(2)))
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(code))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    d, f, both = (
        subprocess.check_output(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=environment | {"WANTED": names},
            text=True,
        )
        for names in ("d", "f", "df")
    )
    assert both == d + f == "0.75 0.25 0.0 -1.0\n0.75 0.25 0.0 1.0\n"


def test_the_same_bits_from_threads_and_forks_on_any_number_of_workers(tmp_path):
    code = """
        import hashlib, multiprocessing, numpy as np
        from concurrent.futures import ThreadPoolExecutor
        from bregkit.generated import shannon

        p, q = np.random.default_rng(0).random((2, 3, 70_001))
        q[1, ::9000] = 5e-324

        def job(_):
            return hashlib.sha256(shannon.divergence(p, q).tobytes()).hexdigest()

        if __name__ == "__main__":
            found = {job(0), *ThreadPoolExecutor(6).map(job, range(300))}
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    found.update(pool.map(job, range(8)))
            print(*found)
    """
    outputs = {run(tmp_path, code, NUMBA_NUM_THREADS=count) for count in ("1", "5")}
    assert [len(output.split()) for output in outputs] == [1]


def test_a_machine_with_no_vector_or_fused_instructions(tmp_path):
    code = """
        import numpy as np
        from bregkit.generated import tsallis

        p = np.linspace(0, 3, 21)
        for q in (p[::-1] + 1, p * (1 + 1e-9), p + 1e-310):
            print(tsallis.divergence(p, q, 1.3))
            print(tsallis.divergence(p.astype("f"), q.astype("f"), 1))
    """
    plain = run(tmp_path, code, NUMBA_CPU_NAME="generic", NUMBA_BOUNDSCHECK="1")
    plain, native = (np.array(text.split(), float) for text in (plain, run(tmp_path, code)))
    np.testing.assert_allclose(plain[::2], native[::2], rtol=4e-15)
    np.testing.assert_allclose(plain[1::2], native[1::2], rtol=2e-6)
