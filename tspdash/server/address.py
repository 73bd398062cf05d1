"""A comparison as the query of an address, such as `cities=eil51&solver=anneal&seconds=0.2&seed=0&runs=10`.

A query is anybody's text. It can name samples, generators and installed solvers, and nothing else.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from tspdash.analysis.budgets import LIMITS
from tspdash.analysis.request import Request
from tspdash.analysis.values import as_saved
from tspdash.errors import InputError
from tspdash.inputs import builtin, samples, with_metric
from tspdash.limits import LOCAL, Limits
from tspdash.problem.instance import Instance, Shape
from tspdash.runs.budget import Budget
from tspdash.runs.plan import MAX_RUNS, Plan
from tspdash.runs.run import MAX_SEED
from tspdash.solvers import parse_spec, spelled

MAX_QUERY = 1_800  # leaves room for the host's name in a link of 2,000 characters
REPEATABLE = ("cities", "solver", "vary", "range", "only", "test")
BUDGET = tuple(vars(Budget()))
SINGLE = ("metric", "open", "start", "end", "all", "tune", "ablate", *BUDGET, "seed", "runs")
QUESTIONS = ("vary", "tune", "ablate")  # a link to the Study page has one of these
OF_TUNING = ("range", "only", "test")
# Added to links by mail programs, social sites and Streamlit's embedding.
FOREIGN = re.compile(r"utm_\w+|\w*clid|mc_[ce]id|igshid|embed|embed_options")

Query = Mapping[str, Sequence[str]]


def encoded(query: Query) -> str:
    return urlencode(query, doseq=True, safe=":,=/")


def link_from(here: str, base_path: str, page: str, query: Query) -> str:
    """The address of a page with a query, given that of any page of the app. A proxy may have added to `base_path`."""
    parts = urlsplit(here)
    root = parts.path.rstrip("/")
    if root.strip("/") != base_path.strip("/"):  # which may itself end in a page's name
        root = re.sub(r"/(compare|study|route|history)$", "", root)
    return parts._replace(path=f"{root}/{'study' * (page == 'study')}", query=encoded(query), fragment="").geturl()


def query_of(request: Request) -> dict[str, list[str]] | None:
    """None if no address can hold the request: its cities or its initial tour are the user's own, or it is too long."""
    plan = request.start_plan
    (instance, *others), first = plan.instances, plan.seeds[0]
    if not all(each.source for each in plan.instances) or plan.seeds != tuple(range(first, first + len(plan.seeds))):
        return None
    if any(each.initial is not None for each in plan.instances):
        return None
    metric = None if instance.metric == usual_metric(instance) else instance.metric
    routes = [(other.metric, other.shape) for other in others]
    first_alone = routes == [(usual_metric(other), Shape()) for other in others]
    if not first_alone and routes != [(metric or usual_metric(other), Shape(instance.shape.open)) for other in others]:
        return None  # the metric and the shape in an address are those of its first cities, or of all
    shape, budget = instance.shape, vars(plan.budget)
    parts = {
        "cities": [each.source for each in plan.instances],
        "metric": metric,
        "open": 1 if shape.open else None,
        "start": None if shape.start is None else shape.start + 1,
        "end": None if shape.end is None else shape.end + 1,
        "all": None if first_alone else 1,
        "solver": [solver.labelled_spec for solver in plan.solvers],
        **_question_parts(request),
        **budget,
        "seconds": "auto" if plan.budget.unlimited and not request.budgets else budget["seconds"],
        "seed": first,
        "runs": len(plan.seeds),  # last, so that a link that was cut short lacks it
    }
    query = {key: value if isinstance(value, list) else [spelled(value)] for key, value in parts.items()}
    query = {key: values for key, values in query.items() if parts[key] is not None}
    return query if len(encoded(query)) <= MAX_QUERY else None


def _question_parts(request: Request) -> dict[str, Any]:
    if tuning := request.tuning:
        lists = tuning.ranges, tuning.only, [str(place + 1) for place in tuning.held_out]
        return {"tune": tuning.total_seconds, **{k: list(v) or None for k, v in zip(OF_TUNING, lists, strict=True)}}
    return {"vary": list(request.vary) or None, "ablate": 1 if request.workflow == "ablation" else None}


def usual_metric(instance: Instance) -> str:
    """That of a sample, or of generated cities."""
    return samples()[instance.source].metric if instance.source in samples() else "euclidean"


def routed_like(first: Instance, metric: str | None, other: Instance) -> Instance:
    """`other` as a round trip or an open path, as `first` is, and with the `metric` that was chosen, if any."""
    other = with_metric(other, metric)
    return other if other.shape.open == first.shape.open else other.routed(open=first.shape.open)


def own_parts(query: Query) -> Query:
    return {key: values for key, values in query.items() if not FOREIGN.fullmatch(key)}


def request_of(query: Query, limits: Limits = LOCAL, *, study: bool = False) -> Request:
    """Read a query. The error for a bad one names the bad part."""
    _check_parts(query, study)
    one = {key: query[key][0] for key in SINGLE if key in query}
    with _part("cities", "&cities=".join(query["cities"])):
        limits.check_instances(len(query["cities"]))
    first, *others = (_cities(source, limits) for source in query["cities"])
    instances = [_routed(first, one), *others]
    with _part("all", one.get("all", "0")) as text:
        if _whole(text, 0, 1):
            instances[1:] = (routed_like(instances[0], one.get("metric"), other) for other in others)
    solvers = []
    for spec in query["solver"]:
        with _part("solver", spec):
            solvers.append(parse_spec(spec))
            for instance in instances:
                solvers[-1].check(instance)
    budget = Budget()
    for key in BUDGET:
        if one.get(key, "auto") != "auto":
            with _part(key, one[key]):
                budget = replace(budget, **{key: _number(one[key], int if "evaluations" in key else float)})
                for instance in instances:
                    budget.on(instance)
    with _part("seed", one.get("seed", "0")) as text:
        seed = _whole(text, 0, MAX_SEED)
    with _part("runs", one["runs"]) as text:
        limits.check_runs(_number(text, int) * len(solvers) * len(instances))
        runs = _whole(text, 1, min(MAX_RUNS // (len(solvers) * len(instances)), MAX_SEED - seed + 1))
    with _part("cities", "&cities=".join(query["cities"])):
        plan = Plan(tuple(instances), tuple(solvers), tuple(range(seed, seed + runs)), budget)
    request = _asked(plan, query, limits)
    costly = (f"&{key}={text}" for key in ("tune", "vary", *BUDGET) for text in query.get(key, ()))
    with _part("runs", f"{runs}{''.join(costly)}"):
        request.check(limits)
    return request


def _asked(plan: Plan, query: Query, limits: Limits) -> Request:
    if "tune" in query:
        with _part("test", "&test=".join(tests := query.get("test", ()))):
            held_out = [_whole(text, 1, len(plan.instances)) - 1 for text in tests]
        with _part("tune", query["tune"][0]) as text:
            ranges, only = query.get("range", ()), query.get("only", ())
            return Request.to_tune(plan, _number(text, float), ranges, only, held_out, limits)
    if "ablate" in query:
        with _part("ablate", query["ablate"][0]) as text:
            _whole(text, 1, 1)
            return Request.to_ablate(plan)
    with _part("vary", "&vary=".join(query.get("vary", ()))):
        return Request.of(plan, as_saved(query.get("vary", ())))


def _check_parts(query: Query, study: bool) -> None:
    if len(encoded(query)) > MAX_QUERY:
        raise InputError(f"The link is too long: its settings may take up {MAX_QUERY:,} characters.")
    asked = [key for key in QUESTIONS if key in query]
    of_budgets = any(text.partition("=")[0] in LIMITS for text in query.get("vary", ()))
    of_parameters = study and not of_budgets and asked in ([], ["vary"])
    for key, values in query.items():
        if key not in SINGLE + REPEATABLE:
            raise InputError(
                f"The link has an unknown part, {key[:60]!r}. It may have: {', '.join(REPEATABLE + SINGLE)}."
            )
        if len(values) > 1 and (key in SINGLE or (of_parameters and key != "vary")):
            raise InputError(f"The link gives {key} more than once.")
        if key in OF_TUNING and "tune" not in query:
            raise InputError(f"The link has a {key} part, but no tune part, such as tune=20.")
    if asked and not study:
        raise InputError(f"The link has a {asked[0]} part, which belongs on the Study page (/study).")
    if len(asked) > 1:
        raise InputError(f"The link has both {asked[0]} and {asked[1]}. It may have one of them.")
    budget = next((key for key in BUDGET if key in query and "target" not in key), "seconds")
    examples = {"cities": "eil51", "solver": "ants", **({"vary": "rho=0.1,0.5"} if of_parameters else {})}
    if not (of_budgets or "tune" in query):  # a sweep lists its budgets, and tuning can choose its own
        examples[budget] = "0.2"
    for key, example in (examples | {"runs": "10"}).items():
        if not query.get(key):
            raise InputError(f"The link has no {key} part, such as {key}={example}. Was it cut short?")


def _cities(source: str, limits: Limits) -> Instance:
    with _part("cities", source):
        if size := re.match(r"[^:]*:(\d{1,18})(:|$)", source):  # before anything is generated
            limits.check_cities(int(size[1]))
        instance = builtin(source)
        limits.check_cities(instance.n)
        return instance


def _routed(instance: Instance, one: Mapping[str, str]) -> Instance:
    if "metric" in one:
        with _part("metric", one["metric"]) as metric:
            instance = with_metric(instance, metric)
    shape: dict[str, Any] = {}
    for key in ("open", "start", "end"):
        if key in one:
            with _part(key, one[key]) as text:
                shape[key] = bool(_whole(text, 0, 1)) if key == "open" else _whole(text, 1, instance.n) - 1
    return instance.routed(**shape)


@contextmanager
def _part(key: str, text: str) -> Iterator[str]:
    try:
        yield text
    except InputError as error:
        raise InputError(f"The link's {key}={text[:120]} can't be used. {error}") from None


def _number(text: str, kind: type) -> Any:
    try:
        if len(text) <= 30:
            return kind(text)
    except ValueError:
        pass
    raise InputError(f"It must be a {'whole ' if kind is int else ''}number of at most 30 digits.")


def _whole(text: str, low: int, high: int) -> int:
    number = _number(text, int)
    if not low <= number <= high:
        raise InputError(f"It must be from {low} to {high}.")
    return number
