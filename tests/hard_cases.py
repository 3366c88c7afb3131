"""What the tests in hard/ share: a module of each kind, arguments for its functions, children."""

import os
import re
import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import numpy as np

# A module of each kind, with the functions that between them reach each of its drivers.
SAMPLE = {
    "shannon": ("divergence", "mirror_map", "simplex_map", "pairwise_divergence"),
    "logsumexp": ("potential", "mirror_map"),
    "logdet": ("divergence",),
    "mahalanobis": ("divergence",),
    "gaussian_kernel": ("gram", "force", "mmd2"),
}
CALLS = [(module, name) for module, names in SAMPLE.items() for name in names]


def generated(name):
    return import_module(f"bregkit.generated.{name}")


def cores(module, name):
    """The names of the core axes of each array, and last of the result."""
    return [re.findall(r"\w+", core) for core in re.findall(r"\(.*?\)", module.SIGNATURES[name])]


def arguments(module, name, size=3, batch=(), seed=0, **sizes):
    """Arrays that the function accepts, and its parameters. Entries are whole numbers of 64ths."""
    rng, arrays = np.random.default_rng(seed), []
    for axes in cores(module, name)[:-1]:
        shape = [sizes.get(axis, size) for axis in axes]
        stacks = module.KIND != "radial" and not name.startswith("pairwise")
        x = rng.integers(16, 64, (*batch * stacks, *shape)) / 64
        is_square = axes[-2:] == ["n", "n"]
        arrays.append(x + x.mT + 2 * shape[-1] * np.eye(shape[-1]) if is_square else x)
    numbers = generated("_runtime.api.arguments").number_names(module, name)
    matrix = np.eye(sizes.get("n", size)) + 0.25
    values = {k: 1.5 if k in numbers else matrix for k in module.PARAMETERS}
    return arrays, values | {"step": 0.5} if name == "mirror_step" else values


def start(folder, code, *words, **environment):
    """A Python process that can import this file."""
    script = Path(folder, "script.py")
    if not script.exists() or script.read_text("utf-8") != textwrap.dedent(code):
        script.write_text(textwrap.dedent(code), "utf-8")
    # The root first, or tests/bregkit would pass for the package.
    paths = [str(Path(__file__).parents[k]) for k in (1, 0)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | environment
    command = [sys.executable, "-X", "faulthandler", script, *map(str, words)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def finish(process, status=0):
    try:
        output = process.communicate(timeout=600)[0]
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def run(folder, code, *words, **environment):
    return finish(start(folder, code, *words, **environment))


def cap(seconds, gigabytes=2):
    """For a child: it dies if it takes more processor time than this from now, or more memory."""
    import resource
    import signal

    signal.setitimer(signal.ITIMER_PROF, seconds)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + (gigabytes << 30), resource.RLIM_INFINITY))
