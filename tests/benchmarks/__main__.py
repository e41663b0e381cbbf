"""python tests/benchmarks [WORD...] times every job whose module, name or peer holds all the words."""

import importlib
import sys
from pathlib import Path

from harness import Job, Timing, hardware, measure

MODULES = ("prediction", "shapes", "inference", "paths")


def chosen(words: list[str]) -> list[Job]:
    present = [name for name in MODULES if Path(__file__).with_name(f"{name}.py").exists()]
    return [
        job
        for name in present
        for job in importlib.import_module(name).JOBS
        if all(word.lower() in f"{name} {job.name} {job.peer}".lower() for word in words)
    ]


def row(timing: Timing) -> str:
    job = timing.job
    times = f"{timing.ours * 1000:,.1f} ms | {timing.peer * 1000:,.1f} ms"
    goal = f"{job.goal:g}x" if job.goal else ""
    return f"| {job.name} | {job.peer} | {times} | {timing.ratio:.1f}x | {goal} | {timing.verdict} |"


def main(words: list[str]) -> int:
    jobs = chosen(words)
    if not jobs:
        print(f"No job matches {' '.join(words)!r}. Leave the words out to run them all.", file=sys.stderr)
        return 2
    print(hardware(), end="\n\n")
    print("| Job | Peer | Our time | Peer's time | Ratio | Goal | |\n|---|---|--:|--:|--:|--:|---|", flush=True)
    agreed = True
    for job in jobs:
        try:
            timing = measure(job)
        except ModuleNotFoundError as error:
            print(f"| {job.name} | {job.peer} | | | | {job.goal:g}x | {error.name} is not installed |", flush=True)
            continue
        agreed &= timing.agreed
        print(row(timing), flush=True)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
