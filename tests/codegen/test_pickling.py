import copy
import os
import pickle
import subprocess
import sys

from kernel_oracle import CASES, declare

import bregkit as bk
from bregkit.generated import shannon


def test_a_catalogue_module_is_pickled_by_name():
    assert pickle.loads(pickle.dumps(shannon)) is shannon is copy.deepcopy(shannon)


def test_a_process_that_never_compiled_it_can_load_a_function(tmp_path):
    module = bk.compile(declare("travelling", "x**4 + a * x**2", ("-oo", "oo"), {"a": (0, 9)}))
    program = (
        "import pickle, sys; function, module = pickle.load(sys.stdin.buffer)\n"
        "print(function is module.potential, function([1, 2], a=3))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=pickle.dumps((module.potential, module)),
        env=os.environ | {"BREGKIT_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    assert done.stdout.split() == [b"True", b"32.0"]


def test_a_declaration_that_an_earlier_release_pickled():
    hybrid = pickle.loads((CASES / "pickles" / "hybrid.pickle").read_bytes())
    assert bk.prove(hybrid, "strict_convexity").as_declared
    assert hybrid.kind == "separable" and str(hybrid.formula) == "-2*a*sqrt(x) + x*log(x)"
