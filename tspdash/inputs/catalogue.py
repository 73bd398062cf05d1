"""The samples in data/, and the published optima that are recognised by an instance's content."""

import csv
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tspdash.errors import InputError
from tspdash.paths import DATA
from tspdash.problem.instance import Instance
from tspdash.problem.metrics import MATRIX_METRICS, METRICS, SHORTEST_PATH


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    n: int
    metric: str
    optimum: float | None
    source: str
    credit: str


def _rows(name: str) -> list[dict[str, str]]:
    with (DATA / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def samples() -> dict[str, Sample]:
    """The catalogue, by name."""
    return {
        row["name"]: Sample(**{**row, "n": int(row["n"]), "optimum": float(row["optimum"] or 0) or None})  # type: ignore[arg-type]
        for row in _rows("catalogue")
    }


@cache
def sample(name: str) -> Instance:
    entry, rows = samples()[name], _rows(name)
    columns: dict[str, list] = {header: [row[header] for row in rows] for header in rows[0]}
    axes = ("longitude", "latitude") if entry.metric == "haversine" else ("x", "y")
    columns |= {axis: list(map(float, columns[axis])) for axis in axes}
    coords = np.column_stack([columns[axis] for axis in axes])
    names = columns.get("name")
    return Instance(name, entry.metric, coords, names=names, optimum=entry.optimum, columns=columns, source=name)


@cache
def _optima() -> dict[str, float]:
    return {row["problem_hash"]: float(row["optimum"]) for row in _rows("optima")}


def with_known_optimum(instance: Instance) -> Instance:
    """The instance with its optimum, if its numbers and metric are exactly those of a solved one."""
    optimum = _optima().get(instance.problem_hash)
    return instance if optimum is None else replace(instance, optimum=optimum)


def with_metric(instance: Instance, metric: str | None) -> Instance:
    """The same cities, measured another way."""
    if metric in (None, instance.metric):
        return instance
    if instance.coords is None and metric in MATRIX_METRICS:
        return with_known_optimum(replace(instance, metric=metric, optimum=None))
    if metric == SHORTEST_PATH:
        raise InputError(f"Detours need a matrix or a list of roads, and {instance.name} has coordinates.")
    if instance.coords is None or metric not in METRICS:
        raise InputError(
            f"The metric {metric} does not apply to {instance.name}, which has {instance.metric} distances."
        )
    coords = METRICS[instance.metric].degrees(instance.coords)
    if METRICS[metric].geographic and (abs(coords[:, :2]) > (180, 90)).any():
        raise InputError(f"The coordinates of {instance.name} are not degrees, so the metric {metric} does not apply.")
    assumed = ("x was read as the longitude, and y as the latitude.",) * (
        METRICS[metric].geographic > instance.geographic
    )
    notes = (*(note for note in instance.notes if "--metric" not in note), *assumed)
    return with_known_optimum(replace(instance, metric=metric, coords=coords, optimum=None, notes=notes))


def template() -> bytes:
    """A small CSV for users to fill in."""
    return (DATA / "template.csv").read_bytes()
