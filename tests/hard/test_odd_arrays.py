"""Every kind of module treats odd arrays alike: the right answer, or an error that says why."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest
from derivative_cases import of_floats
from hard_cases import CALLS, SAMPLE, arguments, cores, generated, run


def unaligned(x):
    copy = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def in_records(x):
    records = np.zeros(x.shape, [("flag", "i1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def table(x, dtype=None):
    if x.ndim > 2:
        return x
    labels = range(len(x), 0, -1)  # which must not be aligned on
    return (pd.Series if x.ndim == 1 else pd.DataFrame)(x, index=labels, dtype=dtype)


DISGUISES = {
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": unaligned,
    "in records": in_records,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "by columns": np.asfortranarray,
    "with gaps": lambda x: np.repeat(x, 2, -1)[..., ::2],
    "read-only": read_only,
    "lists": np.ndarray.tolist,
    "objects": lambda x: x.astype(object),
    "nothing masked": lambda x: np.ma.array(x, mask=False),
    "pandas": table,
    "nullable": lambda x: table(x, "Float64"),
}


REFUSED = {
    "masked": lambda x: np.ma.masked_equal(x, x.flat[0]),
    "masked rows": lambda x: [*np.ma.masked_equal(np.atleast_2d(x), x.flat[0])],
    "complex": lambda x: x + 0j,
    "complex objects": lambda x: np.array([*(x + 1j).flat], object).reshape(x.shape),
    "missing": lambda x: np.where(x == x.flat[0], pd.NA, x.astype(object)),
    "text": lambda x: x.astype(str),
    "text in a table": lambda x: table(x.astype(str).astype(object)),
    "times": lambda x: x.astype("m8[s]"),
    "ragged": lambda x: [x.tolist(), 1.0],
    "none": lambda x: None,
}


@pytest.fixture(params=CALLS, ids="-".join)
def call(request):
    module, name = generated(request.param[0]), request.param[1]
    return module, name, getattr(module, name)


def variants(arrays, change):
    """With each array changed in turn."""
    return [[*arrays[:k], change(x), *arrays[k + 1 :]] for k, x in enumerate(arrays)]


@pytest.mark.parametrize("batch", [(), (9,)], ids=["one", "stack"])
def test_the_layout_and_the_container_do_not_matter(call, batch):
    module, name, f = call
    arrays, values = arguments(module, name, 9, batch)
    expected = f(*arrays, **values)
    for label, disguise in DISGUISES.items():
        for given in [*variants(arrays, disguise), [*map(disguise, arrays)]]:
            found = f(*given, **{k: disguise(v) if np.ndim(v) else v for k, v in values.items()})
            assert type(found) is type(expected) and found.dtype == float, label
            np.testing.assert_allclose(found, expected, rtol=1e-13, err_msg=label)


def test_what_is_not_real_numbers_is_refused_by_name(call):
    module, name, f = call
    arrays, values = arguments(module, name, batch=(2,) * (module.KIND != "matrix"))
    for label, spoil in REFUSED.items():
        names = inspect.signature(f).parameters
        for role, given in zip(names, variants(arrays, spoil), strict=False):
            with pytest.raises((TypeError, ValueError), match=rf"(?i)^{role} "):
                f(*given, **values)
                pytest.fail(label)


@pytest.mark.parametrize("module", [*map(generated, SAMPLE)], ids=SAMPLE)
def test_points_of_different_sizes_are_refused_by_every_function_and_product(module):
    for name in of_floats(module):
        (first, *_), values = arguments(module, name, 3, (2,))
        if others := arguments(module, name, 4, (2,))[0][1:]:
            cotangent = np.ones((3, 4)[: len(cores(module, name)[-1])])
            for function, v in (name, ()), (f"{name}_vjp", (cotangent,)):
                with pytest.raises(ValueError, match=r"\b3\b.* (has|have|but) \D*(\d, )?4\b"):
                    getattr(module, function)(first, *others, *v, **values)


def test_a_missing_entry_of_a_nullable_column_is_nan_as_pandas_says():
    column = pd.Series([1, None], dtype="Float64")
    np.testing.assert_array_equal(generated("shannon").mirror_map(column), [1, np.nan])


def test_any_axis_may_have_one_entry_or_none(call):
    module, name, f = call
    *inputs, result = cores(module, name)
    for axis in dict.fromkeys(axis for axes in inputs for axis in axes):
        for size in 1, 0:
            arrays, values = arguments(module, name, **{axis: size})
            try:
                found = f(*arrays, **values)
            except ValueError as error:
                assert not size and re.search(r"empty|\b0\b", str(error)), error
            else:
                assert found.shape == tuple(size if a == axis else 3 for a in result)
                assert np.isfinite(found).all()
    if module.KIND != "radial" and not name.startswith("pairwise"):
        arrays, values = arguments(module, name, batch=(2, 0))
        assert f(*arrays, **values).shape == (2, 0, *[3] * len(result))


def test_out_may_overlap_an_input(call):
    module, name, f = call
    if "out" in inspect.signature(f).parameters:
        arrays, values = arguments(module, name, 3, (5,))
        expected = f(*arrays, **values)
        out = arrays[-1].ravel()[::-1][: expected.size].reshape(expected.shape)
        assert f(*arrays, **values, out=out) is out and np.array_equal(out, expected)
        arrays = arguments(module, name, 3, (5,))[0]
        for wrong in read_only(out), out[1:], out.astype(int):
            with pytest.raises((TypeError, ValueError), match=r"^out "):
                f(*arrays, **values, out=wrong)


FENCED = """
    import ctypes, mmap, pickle, sys
    import numpy as np
    from hard_cases import arguments, generated

    PAGE, ROOM = mmap.PAGESIZE, 1 << 21

    def fenced():
        space = np.frombuffer(mmap.mmap(-1, ROOM + 2 * PAGE), np.uint8)
        for page in space[:PAGE], space[-PAGE:]:
            assert not ctypes.CDLL(None).mprotect(ctypes.c_void_p(page.ctypes.data), PAGE, 0)
        return space[PAGE:-PAGE]

    def placed(x, room, end, order):
        part = room[-x.nbytes :] if end else room[: x.nbytes]
        copy = part.view(x.dtype).reshape(x.shape, order=order)
        copy[...] = x
        return copy

    rooms, results = [fenced() for _ in range(4)], []
    for word in sys.argv[1:]:
        module, name, dtype = word.split(":")
        module = generated(module)
        for size, batch in (1, 1), (2, 3), (3, 17), (9, 1), (9, 9), (17, 35), (70, 2), (4, 5003):
            arrays, values = arguments(module, name, size, (batch,), a=batch % 99, m=batch)
            arrays = [x.astype(dtype) for x in arrays]
            results.append(expected := getattr(module, name)(*arrays, **values))
            for end, order in (0, "C"), (1, "C"), (0, "F"), (1, "F"):
                given = [placed(x, room, end, order) for x, room in zip(arrays, rooms)]
                found = getattr(module, name)(*given, **values)
                assert np.allclose(found, expected, 1e-5, 0), (word, size, batch)
    with open("results", "wb") as file:
        pickle.dump(results, file)
"""


def fenced(folder, calls, **environment):
    run(folder, FENCED, *(f"{module}:{name}:d" for module, name in calls), **environment)
    return pd.read_pickle(folder / "results")


def test_nothing_is_read_beyond_either_end_of_an_input(tmp_path):
    """The runtime works on raw addresses, which only an unreadable page can check."""
    assert all(np.isfinite(result).all() for result in fenced(tmp_path, CALLS))


def test_with_bounds_checks_on_a_processor_with_no_masked_loads(tmp_path):
    calls = [("logsumexp", "potential"), ("logdet", "divergence"), ("gaussian_kernel", "gram")]
    plain = fenced(tmp_path, calls, NUMBA_CPU_NAME="generic", NUMBA_BOUNDSCHECK="1")
    for found, expected in zip(plain, fenced(tmp_path, calls), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-12)
