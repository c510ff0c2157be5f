"""Runs every trial, on every core, and adds them up."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

from faceapp.evaluation.liveness import recording
from faceapp.evaluation.liveness.trials import ATTACKS, CONDITIONS, Condition, Result, Trials
from faceapp.evaluation.workers import Workers, _follow_parent
from faceapp.vision.liveness.attempt import MIN_PASSIVE

Figures = dict[str, Any]

ATTEMPTS_PER_LESSON = 3
# A share near 5% needs more attempts than a zero does. The conditions are a side check.
SHARES = {"recording": 2, "five_photos": 0.1, "conditions": 0.125}


def measure(workers: Workers, folder: Path, attempts: int, jobs: int | None) -> Figures:
    with ProcessPoolExecutor(jobs, get_context("spawn"), _follow_parent) as pool:
        call = partial(_call, workers, folder)

        def each(name: str, method: Callable[..., Any], *arguments: Any, share: float = 1) -> list[Any]:
            sys.stderr.write(f"Trying {name}\n")
            numbers = range(max(1, round(attempts * share)))
            return list(pool.map(partial(call, method, *arguments), numbers, chunksize=4))

        search = pool.submit(recording.best_script, Random(0), attempts)
        passive = pool.submit(call, Trials.passive_scores)
        live = _live(each("live", Trials.live, Condition()))
        conditions = {
            name: _live(each(name, Trials.live, condition, share=SHARES["conditions"]))
            for name, condition in CONDITIONS.items()
        }
        script = search.result()
        attacks = {
            name: _count(each(name, Trials.attack, name, script, share=SHARES.get(name, 1)))
            for name in ATTACKS
        }
    replayed = attacks["recording"]
    replayed["script"] = str(script)
    replayed["share_within_three"] = round(
        1 - (1 - replayed["passed"] / replayed["tried"]) ** ATTEMPTS_PER_LESSON, 3
    )
    return {
        "live": live,
        "not_stopped": {"five_photos": attacks.pop("five_photos")},
        "attacks": attacks,
        "passive": _passive(passive.result()),
        "conditions": conditions,
    }


@cache
def _trials(workers: Workers, folder: Path) -> Trials:
    return Trials(folder, workers.pipeline)


def _call(workers: Workers, folder: Path, method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_trials(workers, folder), *arguments)


def _count(results: Sequence[Result]) -> Figures:
    failures = Counter(result.failure for result in results if result.failure)
    return {
        "tried": len(results),
        "passed": len(results) - failures.total(),
        "ended_by": dict(failures.most_common()),
    }


def _live(students: Sequence[list[Result]]) -> Figures:
    first = [attempts[0] for attempts in students]
    seconds = [result.seconds for result in first if not result.failure]
    return {
        **_count(first),
        "passed_within_two": sum(not attempts[-1].failure for attempts in students),
        "median_seconds": round(median(seconds), 2) if seconds else None,
        "most_uploaded_kb": round(max(result.uploaded for result in first) / 1000),
    }


def _passive(scores: dict[str, list[float]]) -> Figures:
    """The passive models alone, at the line that an attempt draws."""
    passes = {kind: [score >= MIN_PASSIVE for score in each] for kind, each in scores.items()}
    live = [passed for kind, each in passes.items() if kind.endswith("/live") for passed in each]
    fake = [passed for kind, each in passes.items() if not kind.endswith("/live") for passed in each]
    if not (live and fake):
        return {"apcer": None, "bpcer": None, "hter": None}
    apcer, bpcer = fmean(fake), 1 - fmean(live)
    return {
        "apcer": round(apcer, 4),
        "bpcer": round(bpcer, 4),
        "hter": round((apcer + bpcer) / 2, 4),
        "by_kind": {kind: {"tried": len(each), "passed": sum(each)} for kind, each in passes.items()},
    }
