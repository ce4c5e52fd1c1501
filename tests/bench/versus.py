"""Reads the runs that `versus` left in the working folder. Usage: versus.py configs RUN | table"""

import json
import math
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

NEAR = 1.01

Config = tuple[tuple[str, int], ...]


class Trial(NamedTuple):
    config: Config
    seconds: float  # since the tuner's process started
    ms: float


def span(run: str) -> tuple[float, float]:
    start, end = map(float, Path(f"{run}.span").read_text().split())
    return start, end


def duration(run: str) -> float:
    start, end = span(run)
    return end - start


def journal(run: str) -> list[dict[str, Any]]:
    (path,) = Path(run).glob("kltune-journals/*.journal")
    events = [json.loads(line) for line in path.read_text().splitlines()]
    for event in events:
        if "config" in event:
            pairs = zip(events[0]["tunable_parameters"], event["config"], strict=True)
            event["config"] = tuple(sorted(pairs))
    return events


def our_trials(run: str) -> Iterator[Trial]:
    events = journal(run)
    # The variants are searched afterwards. All other time outside the journal counts as before.
    variants = Path(run).glob("kltune-journals/automatic/*.journal")
    after = sum(json.loads(path.read_text().splitlines()[-1])["elapsed"] for path in variants)
    before = duration(run) - events[-1]["elapsed"] - after
    for event in events:
        if event["event"] == "measured":
            yield Trial(event["config"], before + event["elapsed"], event.get("time", math.inf))


def their_trials(run: str) -> Iterator[Trial]:
    cache = json.loads(Path(f"{run}.json").read_text())
    for entry in cache["cache"].values():
        config = tuple(sorted((name, entry[name]) for name in cache["tune_params_keys"]))
        seconds = datetime.fromisoformat(entry["timestamp"]).timestamp() - span(run)[0]
        yield Trial(config, seconds, math.inf if "__error__" in entry else entry["time"])


def trials(run: str) -> list[Trial]:
    return list(their_trials(run) if Path(f"{run}.json").exists() else our_trials(run))


def print_table() -> None:
    ours, theirs = (len(trials(run)) / duration(run) for run in ("sample", "their_sample"))
    print(f"A second: kltune {ours:.2f}, Kernel Tuner {theirs:.2f}: {ours / theirs:.1f}x")

    # One run judges every search, so that no search gains from its own lucky timings.
    times = {trial.config: trial.ms for trial in trials("long")}
    (winner,) = (event["config"] for event in journal("long") if event["event"] == "winner")
    near = {config for config, ms in times.items() if ms <= NEAR * times[winner]}
    print(f"The long run tried {len(times)}, of which {len(near)} are within 1% of its winner")

    def figures(run: str) -> tuple[float, ...]:
        tried = trials(run)
        reached = min((t.seconds for t in tried if t.config in near), default=math.inf)
        return duration(run), len(tried), reached, float(Path(f"{run}.ms").read_text())

    print(f"{'':28}{'seconds':>10}{'tried':>10}{'within 1%':>10}{'winner ms':>10}")
    rows = {"long": figures("long")}
    for search in sorted(path.name.removesuffix("-1.span") for path in Path().glob("*-1.span")):
        seeds = {run: figures(run) for run in (f"{search}-{seed}" for seed in (1, 2, 3))}
        rows |= seeds
        rows[f"{search}, median"] = tuple(map(median, zip(*seeds.values(), strict=True)))
    for name, (seconds, count, reached, ms) in rows.items():
        print(f"{name:28}{seconds:10.1f}{count:10.0f}{reached:10.1f}{ms:10.4f}")


if sys.argv[1] == "configs":
    for trial in trials(sys.argv[2]):
        print(json.dumps(dict(trial.config)))
else:
    print_table()
