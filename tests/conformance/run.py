"""Run MLX's and ggml's kernels through `wootz run`, and compare them with NumPy."""

import argparse
import importlib
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import CASES, Case, Context, Failure, Wootz


@dataclass(frozen=True)
class Result:
    passed: bool
    line: str
    kernels: set[str]


def run_case(wootz: Wootz, device: str, case: Case) -> Result:
    with tempfile.TemporaryDirectory(prefix="wootz-conformance-") as scratch:
        context = Context(wootz, device, case, Path(scratch))
        try:
            comparison = case.run(context)
        except Failure as failure:
            passed, detail = False, str(failure)
        else:
            passed = comparison.failure is None
            detail = f"error {comparison.error:.1e}, {comparison.share:4.0%} of tolerance"
            detail += "" if passed else f": {comparison.failure}"
    line = f"{'ok' if passed else 'FAIL':4} {device:6} {case.name:62} {detail}"
    return Result(passed, line, context.launched)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("--wootz", type=Path, required=True, metavar="PATH", help="the wootz command")
    option("--kernels", type=Path, required=True, metavar="DIR", help="what fetch.py filled")
    option("--device", action="append", metavar="NAME", help="default: every device but null")
    option("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    option("words", nargs="*", metavar="WORD", help="run the cases that have any in their name")
    options = parser.parse_intermixed_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not all((options.kernels / folder).is_dir() for folder in ("mlx", "ggml")):
        parser.error(f"{options.kernels} lacks the kernels; fill it with fetch.py")

    for topic in sorted(Path(__file__).with_name("cases").glob("*.py")):
        importlib.import_module(f"cases.{topic.stem}")
    chosen = [case for case in CASES if any(word in case.name for word in options.words or [""])]
    if not chosen:
        parser.error("no case has any of those words in its name")
    wootz = Wootz(options.wootz, options.kernels)
    try:
        devices = options.device or wootz.devices()
    except Failure as failure:
        parser.error(f"cannot list the devices: {failure}")
    if not devices:
        parser.error("there is no device to run on")

    results = []
    work = [(device, case) for device in devices for case in chosen]
    with ThreadPoolExecutor(options.jobs) as pool:
        for result in pool.map(lambda item: run_case(wootz, *item), work):
            print(result.line, flush=True)
            results.append(result)
    failed = sum(not result.passed for result in results)
    print(f"{len(set().union(*(result.kernels for result in results)))} distinct kernels ran")
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
