"""`tspdash tune` and `tspdash ablate`."""

from functools import partial
from typing import Annotated, Any, cast

from typer import Option

import tspdash
from tspdash.cli.options import Evaluations, Loader, reading_cities
from tspdash.cli.outcome import Bound, Cities, Delivery, Seed, comparison_record, delivering, rows
from tspdash.cli.racing import EvaluationsPerCity, SecondsPerCity


@reading_cities
@delivering
def tune(
    load: Loader,
    delivery: Delivery,
    cities: Cities,
    solver: Annotated[
        list[str], Option(metavar="SPEC", help="The starting setting. Repeat it to tune all, and then race.")
    ],
    total_seconds: Annotated[float, Option(metavar="S", help="CPU seconds in all, shared equally by the solvers.")],
    ranges: Annotated[
        list[str] | None,
        Option("--range", metavar="NAME=A..B", help="Narrow a range, list its values, or fix it with one."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Tune only these, and those that are given a range.")
    ] = None,
    test: Annotated[
        list[str] | None, Option(metavar="CITIES", help="Hold these out for the check. Default: every third instance.")
    ] = None,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="CPU seconds for a run. Default: one that suits the solver and the total."),
    ] = None,
    evaluations: Evaluations = None,
    seconds_per_city: SecondsPerCity = None,
    evaluations_per_city: EvaluationsPerCity = None,
    runs: Annotated[int, Option(metavar="R", help="Seeds for each entry in the race.")] = 10,
    seed: Seed = 0,
    bound: Bound = False,
) -> None:
    """Search for better settings, and check them on fresh seeds. After Ctrl-C, the same command goes on."""
    from tspdash.api.sources import expanded

    cities, test = expanded(cities), expanded(test) if test else []
    delivery.check([*cities, *test])
    call = partial(
        tspdash.tune,
        [load(source) for source in cities],
        solver,
        total_seconds,
        ranges=ranges or (),
        only=only or (),
        test=[load(source) for source in test] or None,
        seconds=seconds,
        evaluations=evaluations,
        seconds_per_city=seconds_per_city,
        evaluations_per_city=cast(int, evaluations_per_city),
        runs=runs,
        seed=seed,
        bound=bound,
    )
    delivery.run(call, _tuning_record)


def _tuning_record(result: "tspdash.TuningResult") -> dict[str, Any]:
    searches = [
        {
            "start": search.start.spec,
            "best": search.best and search.best.spec,
            "recommended": search.recommended and search.recommended.spec,
            "verdict": search.verdict,
            "seconds": search.used_seconds,
            "budget": vars(search.budget),
            "ranges": {each.name: str(each) for each in search.ranges},
            "importances": search.importances,
            "searched_on": [each.name for each in search.training],
            "checked_on": [each.name for each in search.testing],
            "trials": rows(search.table()),
            "check": (check := result.check(search.entry)) and comparison_record(check),
        }
        for search in result.searches
    ]
    alone = searches[0] if len(result.plan.solvers) == 1 else {}
    return {
        "recommended": alone.get("recommended"),
        "verdict": result.verdict(),
        "notes": result.notes(),
        "reused": result.reused,
        "searches": searches,
        "race": result.race and comparison_record(result.race),
    }


@reading_cities
@delivering
def ablate(
    load: Loader,
    delivery: Delivery,
    cities: Cities,
    first: Annotated[str, Option("--from", metavar="SPEC", help="The setting to start from.")],
    second: Annotated[str, Option("--to", metavar="SPEC", help="Another setting of the same solver.")],
    runs: Annotated[int, Option(metavar="R", help="Seeds for each setting.")] = 10,
    seconds: Annotated[
        float | None, Option(metavar="S", help="CPU seconds for a run. Default: 0.2, unless both have their own end.")
    ] = None,
    evaluations: Evaluations = None,
    seed: Seed = 0,
    bound: Bound = False,
) -> None:
    """Go from one setting to another a parameter at a time, and say which change gives the gain."""
    from tspdash.api.sources import expanded

    cities = expanded(cities)
    delivery.check(cities)
    instances, budget = [load(source) for source in cities], {"seconds": seconds, "evaluations": evaluations}
    call = partial(tspdash.ablate, instances, first, second, runs=runs, seed=seed, bound=bound, **budget)  # type: ignore[arg-type]
    delivery.run(call, comparison_record)
