"""How much the prover decides, how fast, and whether mpmath contradicts it.

python benchmarks/prover.py [catalogue | reference | held-out | fuzz] [--count N] [--seed S]
"""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import bregkit as bk
from bregkit.symbolic.catalogue import separable as catalogue

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
import prover_oracle as oracle  # noqa: E402


def measure(labelled, effort=1):
    """For (expected status or None, potential) pairs: the verdict on strict convexity."""
    counts, seconds = Counter(), []
    for expected, potential in labelled:
        start = time.perf_counter()
        bk.prove(potential, only=["strict_convexity"], effort=effort)
        seconds.append(time.perf_counter() - start)
        verdict, wrong = oracle.judge(potential, random.Random(str(potential.formula)), effort)
        counts[verdict.status] += 1
        counts["on z3"] += bool(verdict.queries)
        counts["contradicted"] += wrong
        counts["against the label"] += (
            odd := verdict.status not in (expected or verdict.status, "unknown")
        )
        if wrong or odd or verdict.status == "unknown":
            print(
                f"  {verdict.status}{', CONTRADICTED' * wrong}: {potential} {potential.params}",
                flush=True,
            )
    print(f"{len(seconds)} potentials: {dict(counts)}")
    print(f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["catalogue", "reference", "held-out", "fuzz"])
    parser.add_argument("--count", type=int, default=3000, help="of formulas, for the fuzz")
    parser.add_argument("--seed", default="held out")
    args = parser.parse_args()
    status = {True: "proved", False: "refuted"}
    if args.what == "catalogue":
        start = time.perf_counter()
        reports = [bk.prove(v) for v in vars(catalogue).values() if isinstance(v, bk.Potential)]
        counts = Counter(verdict.status for report in reports for verdict in report.values())
        print(f"{len(reports)} potentials: {dict(counts)} in {time.perf_counter() - start:.1f} s")
    elif args.what == "reference":
        measure((status[entry["strictly_convex"]], p) for entry, p in oracle.reference_cases())
    elif args.what == "held-out":
        written = oracle.listed(HERE / "prover_held_out.txt")
        drawn = oracle.stream(oracle.mixture, args.seed, 100)
        measure(
            [*((status[label == "S"], p) for label, p in written), *((None, p) for p, _ in drawn)]
        )
    else:
        measure(((None, p) for p, _ in oracle.stream(oracle.wild, args.seed, args.count)), 0.1)


if __name__ == "__main__":
    main()
