"""Training a method on request, apart from any record."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from statistics import mean
from typing import Any

from reprolib.datasets.registry import describe
from reprolib.experiments.catalogue import find_recipe
from reprolib.experiments.images import ImageRecipe
from reprolib.experiments.monet_superpixels import SuperpixelRecipe
from reprolib.study.execution import Compute, execute_in_order
from reprolib.study.experiment import Task


def train_method(
    method: str, dataset: str, changes: Mapping[str, Any], seeds: int, compute: Compute
) -> dict[str, Any]:
    """The object that ``reprolib train --json`` prints."""
    recipe, settings = find_recipe(method, dataset, changes)
    pixels = settings.graph(0) if isinstance(settings, ImageRecipe | SuperpixelRecipe) else None
    counts = describe(dataset, pixels)
    start = time.perf_counter()
    runs = execute_in_order(recipe.run, [Task(settings, seed) for seed in range(seeds)], compute)
    scores = [run.outcome.scores[recipe.metric] for run in runs]
    return {
        "method": method,
        "dataset": counts,
        "split": asdict(settings)["split"],
        "metric": recipe.metric,
        "scores": scores,
        "mean": mean(scores),
        "epochs": [run.outcome.epochs for run in runs],
        "seconds": round(time.perf_counter() - start, 3),
    }
