"""Solver parameters as data, from which widgets, sweeps, specs and the reference docs derive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, Field


def parameter(
    default: Any, help: str, *, symbol: str = "", when: Mapping[str, Sequence[Any]] | None = None, **limits: Any
) -> Any:
    """A pydantic field with its symbol in the formulas, that applies only `when` others have certain values."""
    extra: dict[str, Any] = {"symbol": symbol, "when": {name: list(values) for name, values in (when or {}).items()}}
    return Field(default, description=help, json_schema_extra=extra, **limits)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # "number", "integer", "boolean" or "string"
    help: str
    symbol: str
    choices: tuple[Any, ...]  # empty unless it is one of a few values
    optional: bool  # None, spelled "auto", lets the solver choose
    low: float | None
    high: float | None
    low_excluded: bool
    high_excluded: bool
    when: Mapping[str, Sequence[Any]]

    def applies(self, solver: BaseModel) -> bool:
        return all(getattr(solver, name) in values for name, values in self.when.items())


@cache
def parameters_of(cls: type[BaseModel]) -> tuple[Parameter, ...]:
    """Every parameter of a solver class, in the order declared."""
    return tuple(_described(name, schema) for name, schema in cls.model_json_schema()["properties"].items())


def _described(name: str, schema: dict[str, Any]) -> Parameter:
    options = schema.get("anyOf", [{}])
    schema = {**options[0], **schema}
    return Parameter(
        name=name,
        kind=schema.get("type", "string"),
        help=schema.get("description", ""),
        symbol=schema.get("symbol", ""),
        choices=tuple(schema.get("enum", ())),
        optional={"type": "null"} in options,
        low=schema.get("minimum", schema.get("exclusiveMinimum")),
        high=schema.get("maximum", schema.get("exclusiveMaximum")),
        low_excluded="exclusiveMinimum" in schema,
        high_excluded="exclusiveMaximum" in schema,
        when=schema.get("when", {}),
    )


def spelled(value: Any) -> str:
    """A value as a spec writes it."""
    if value is None:
        return "auto"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
