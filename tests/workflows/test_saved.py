"""Sweeps of budgets, tunings and ablations through the server, the store, links, files and reports."""

import json
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qs

import plotly.graph_objects as go
import pytest

from tests.toys import results
from tests.workflows.bowl import Bowl, Flat, Hare, driven, ring
from tspdash.analysis.request import Request
from tspdash.errors import InputError
from tspdash.limits import HOSTED
from tspdash.outputs.answers import answer_data
from tspdash.outputs.figures.answers import answer_charts
from tspdash.outputs.report import report
from tspdash.outputs.terminal import comparison_text
from tspdash.runs.executors import Workers
from tspdash.runs.plan import Plan
from tspdash.server.address import encoded, query_of, request_of
from tspdash.server.scheduler import Scheduler
from tspdash.server.service import Service, TabPage
from tspdash.solvers import Solver
from tspdash.storage.file import dumps, loads

WHERE = TabPage("me", "tab", "study")
REQUESTS = {
    "budgets": lambda: Request.of(Plan.of(ring(), [Hare(), Hare(pace=0)], runs=5), "evaluations=1,10,1000"),
    "tune": lambda: Request.to_tune(Plan.of([ring(), ring(41)], Bowl(), seconds=0.05), 3, "polish=none,fine"),
    "tune all": lambda: Request.to_tune(Plan.of(ring(), [Bowl(), Flat()], seconds=0.05), 5, "polish=none,fine"),
    "ablation": lambda: Request.to_ablate(Plan.of(ring(), [Bowl(), Bowl(x=7, polish="fine", grit=9)], runs=5)),
}
each_kind = pytest.mark.parametrize("kind", REQUESTS)


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    for toy in (Bowl, Flat, Hare):
        monkeypatch.setitem(Solver.known, toy.name, toy)


@cache
def result_of(kind):
    return driven(REQUESTS[kind]())


@pytest.fixture
def service(store):
    return Service(store, replace(HOSTED, bound_seconds=0), Scheduler(Workers(2)))


def ended(service, request):
    job = service.start(WHERE, request).job
    assert job.settled.wait(60) and not job.error
    return job


def few_runs(request):
    """The toys take no time, so a tuning would go on for thousands of runs."""
    return replace(request, tuning=request.tuning and replace(request.tuning, most_runs=100))


@each_kind
def test_history_gives_back_what_the_job_made_and_a_stopped_one_goes_on(kind, service, store):
    request, history = few_runs(REQUESTS[kind]()), service.history("me")
    job = ended(service, request)
    whole, saved = job.result, history.open(job.saver.record)
    assert whole.complete and (results(saved), saved.answer.verdict) == (results(whole), whole.answer.verdict)
    (listing,) = history.listings()
    assert listing.finished == listing.size == len(results(whole))

    kept = whole.stages[:2]
    history.save_head(listing.id, replace(whole, stages=kept))
    with store.transaction(write=True) as db:  # as if it had been stopped within its second stage
        db.execute("DELETE FROM experiment_runs WHERE position >= ?", (len(kept[0].plan) + 3,))
    assert not history.open(listing.id).complete
    again = ended(service, request)
    assert again.saver.record == listing.id and results(history.open(listing.id)) == results(whole)
    assert again.result.reused == listing.size


def test_opening_a_link_to_a_tuning_proposes_nothing_but_one_to_a_sweep_shows_saved_runs(service, monkeypatch):
    requests = [few_runs(REQUESTS[kind]()) for kind in ("tune", "budgets")]
    for request in requests:
        ended(service, request)
    monkeypatch.setattr("tspdash.analysis.sampler.proposals", None)
    tuning, sweep = (service.recall(TabPage("you", "tab", "study"), request) for request in requests)
    assert tuning is None and sweep.job.result.complete


@each_kind
def test_a_file_holds_it_whole_even_where_its_solver_is_missing(kind, monkeypatch):
    result = result_of(kind)
    text = dumps(result)
    opened = loads(text, HOSTED)
    assert (opened.request.hash, results(opened)) == (result.request.hash, results(result))
    assert comparison_text(opened) == comparison_text(result)
    for toy in (Bowl, Flat, Hare):
        monkeypatch.delitem(Solver.known, toy.name)
    missing = loads(text)
    assert missing.complete and answer_data(missing)["gap"].tolist() == answer_data(result)["gap"].tolist()
    assert "Methods" in report(missing)


def test_a_search_stage_saves_only_what_differs_from_the_start():
    start, other, *_ = json.loads(dumps(result_of("tune")))["stages"][0]["solvers"]
    assert start == {"like": 0, "parameters": {}}
    assert set(other) == {"like", "spec", "parameters"} and "rounds" not in other["parameters"]


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("tune", lambda file: file["tuning"].update(held_out=[7])),
        ("tune", lambda file: file["tuning"].update(entries=[1])),
        ("tune", lambda file: file.update(tuning=None)),
        ("tune", lambda file: file["stages"][0]["solvers"][0].update(like=5)),
        ("tune", lambda file: file["stages"][-1].update(solvers=file["solvers"], runs=[])),
        ("budgets", lambda file: file["budgets"].update(values=[1, 10])),
        ("budgets", lambda file: file["stages"][0].update(solvers=file["solvers"][:1], runs=[])),
        ("ablation", lambda file: file.update(solvers=file["solvers"][:1], runs=[], stages=[])),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(kind, damage):
    damage(file := json.loads(dumps(result_of(kind))))
    with pytest.raises(InputError):
        loads(json.dumps(file))


@each_kind
def test_every_state_of_it_can_be_shown(kind):
    result = result_of(kind)
    for count in sorted({1, 2, len(result.stages)}):
        *before, last = result.stages[:count]
        for runs in ((), last.runs[:3], last.runs):
            part = replace(result, stages=(*before, replace(last, runs=runs)))
            assert comparison_text(part).endswith(part.answer.verdict)
            assert part.complete == (count == len(result.stages) and len(runs) == len(last.runs))
            for chart in answer_charts(part):
                go.Figure(chart.figure.to_dict())  # which validates it


def test_the_report_says_that_each_entry_had_the_same_tuning_time():
    page = report(result_of("tune all"))
    assert "Each entry had the same tuning time, 2.5 s of CPU." in page and "x 0..10 (log scale)" in page


@pytest.mark.parametrize(
    "link",
    [
        "cities=eil51&solver=anneal&solver=climb&vary=seconds=0.01,0.1&seed=0&runs=10",
        "cities=eil51&solver=anneal&vary=evaluations=10,1000&seconds=2&seed=4&runs=3",
        "cities=eil51&solver=ants:textbook&solver=ants&ablate=1&seconds=0.05&seed=0&runs=10",
        "cities=eil51&cities=st70&solver=ants&tune=20&range=rho=0.1..0.5&only=beta&test=1&seconds=0.05&seed=2&runs=10",
        "cities=eil51&solver=ants&solver=anneal&tune=20&seconds=0.05&seed=0&runs=7",
    ],
)
def test_a_link_holds_the_question(link):
    assert encoded(query_of(request_of(parse_qs(link), HOSTED, study=True))) == link
    with pytest.raises(InputError, match="belongs on the Study page"):
        request_of(parse_qs(link))


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("tune=100", "tune=100.* 60 CPU seconds"),
        ("tune=soon", "must be a number"),
        ("tune=20&test=2", "from 1 to 1"),
        ("tune=20&range=rho=1..2", "can't have 2"),
        ("tune=20&ablate=1", "both tune and ablate"),
        ("vary=rho=0.1,0.2&range=rho=0..1", "no tune part"),
        ("ablate=1", "two settings"),
    ],
)
def test_a_bad_link_names_its_fault(part, cause):
    with pytest.raises(InputError, match=cause):
        request_of(parse_qs(f"cities=eil51&solver=ants&{part}&seconds=0.05&runs=10"), HOSTED, study=True)
