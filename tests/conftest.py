import os

import pytest

# Each of pytest's workers has a core to itself, and the threads of BLAS would spin on the others.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["JAX_NUM_CPU_DEVICES"] = "4"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Compile afresh, and leave the user's cache alone."""
    os.environ["BREGKIT_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
