from dataclasses import replace
from functools import cache

import pytest

from tests.workflows.bowl import RUN_SECONDS, Bowl, Flat, driven, ring
from tspdash.analysis import follow_ups
from tspdash.analysis.request import Request
from tspdash.errors import InputError
from tspdash.limits import HOSTED
from tspdash.outputs.answers import answer_notes
from tspdash.runs.plan import Plan
from tspdash.solvers import Solver


def asked(solvers=None, total=15, sizes=(40,), seed=0, seconds=0.05, **more):
    plan = Plan.of([ring(n) for n in sizes], solvers or Bowl(), seed=seed, seconds=seconds)
    return Request.to_tune(plan, total, **more)


@cache
def tuned():
    return driven(asked(sizes=(40, 41, 42, 43, 44)))


def test_it_finds_the_best_setting_through_a_switch_and_names_what_mattered():
    (search,) = tuned().answer.searches
    best = search.recommended
    assert (best.polish, best.rounds) == ("fine", 1) and abs(best.x - 7) < 1.5 and best.grit > 5
    assert search.verdict.startswith(f"Recommended: {best.spec}. Checked on ")
    assert "2 instances that the search never saw" in search.verdict
    assert next(iter(search.importances)) == "x" and search.importances.get("idle", 0) < 0.05
    assert any("it broke" in note for note in answer_notes(tuned()))


def test_the_check_shares_no_seed_and_no_instance_with_the_search():
    (search,) = tuned().answer.searches
    searched, check = [run for stage in search.stages for run in stage.runs], search.check.plan
    assert not {run.seed for run in (*searched, *search.timing)} & set(check.seeds)
    assert {run.instance.n for run in searched} == {40, 42, 43}
    assert [each.n for each in check.instances] == [41, 44]


def test_bad_settings_are_dropped_early_and_the_time_is_kept():
    (search,) = tuned().answer.searches
    table = search.table()
    assert table["runs"].median() == 1 and table["runs"][0] >= 9
    assert 0.85 * 15 < search.used_seconds <= 15
    assert all(len(stage.plan) >= 2 for stage in search.stages)  # so that two cores have work


def test_set_up_comes_out_of_the_time_but_compiling_does_not():
    plain, slow = (driven(asked(total=6, sizes=(2_000,)), each).answer.searches[0] for each in (0.0, 0.04))
    assert slow.trials.runs < 0.7 * plain.trials.runs and slow.used_seconds <= 6
    compiled = driven(asked(total=6), 10.0).answer.searches[0]
    assert compiled.trials.runs > 0.9 * plain.trials.runs


def test_no_seed_or_instance_decides_every_generation_and_the_finalists_cover_all_instances():
    (search,) = driven(asked(total=25, sizes=range(40, 51))).answer.searches
    winner, *others = search.trials.ranked()
    seeds = [seed for stage in search.stages for seed in stage.plan.seeds]
    assert len(set(seeds)) == len(seeds)
    assert {each.runs[0].instance.n for each in others} == {45, 40, 48}  # middling, smaller, larger
    assert all({run.instance.n for run in each.runs[:3]} == {45, 40, 48} for each in others if len(each.runs) > 1)
    assert len(winner.runs) == len(others[0].runs) and len(winner.runs) % len(search.training) == 0


def test_a_close_call_gets_a_longer_check_than_a_clear_gain():
    clear, close = (driven(asked(each, total=30)).answer.searches[0].check for each in (Bowl(), Flat()))
    assert len(close.plan.seeds) > 2 * len(clear.plan.seeds)


def test_the_same_runs_give_the_same_course():
    first, again = (driven(asked(total=4)) for _ in range(2))
    assert [stage.plan.hash for stage in first.stages] == [stage.plan.hash for stage in again.stages]
    assert driven(asked(total=4, seed=1)).stages[1].plan.solvers != first.stages[1].plan.solvers


def test_where_no_parameter_matters_at_most_5_percent_recommend_a_change():
    searches = [driven(asked(Flat(), 1.8, seed=seed)).answer.searches[0] for seed in range(120)]
    assert all(search.complete and search.check for search in searches)
    lucky = sum(search.trials.ranked()[0].solver != search.start for search in searches)
    assert lucky > 60  # the search alone would mislead
    assert sum(search.recommended is not None for search in searches) <= 6


def test_every_setting_keeps_to_narrowed_ranges_that_leave_out_the_start():
    (search,) = driven(asked(total=4, ranges=["x=5..9", "polish=none"], only=["x"])).answer.searches
    others = [trial.solver for trial in search.trials.ranked() if trial.solver != search.start]
    assert all(5 <= each.x <= 9 and (each.polish, each.idle) == ("none", 0.5) for each in others)
    assert search.recommended in others


def test_a_few_choices_are_each_tried_once_and_the_search_then_ends():
    (search,) = driven(asked(total=1000, ranges=["x=1,4,7"], only=["x"])).answer.searches
    assert (len(search.trials.by_spec), search.recommended) == (3, Bowl(x=7))
    assert search.used_seconds < 100 and search.importances == {"x": 1}


def test_all_entries_get_the_same_time_and_then_race_on_the_seeds_asked_for():
    class Plain(Solver, listed=False):
        search = Flat.search
        a = property(lambda _: 0.5)

    result = driven(asked([Bowl(), Flat(), Plain()], 8, sizes=(40, 41), seed=4))
    first, second = result.answer.searches
    assert first.used_seconds == pytest.approx(second.used_seconds, rel=0.1) and first.used_seconds <= 4
    race = result.answer.race
    assert [each.spec for each in race.plan.solvers] == [first.recommended.spec, "flat", "plain"]
    assert (race.plan.seeds, race.plan.instances) == (tuple(range(4, 14)), (ring(41),))
    fair = "Each entry had the same tuning time, 4 s of CPU, except Plain, with nothing to tune."
    assert result.complete and result.answer.verdict.startswith(f"{fair} Bowl after tuning beats ")
    assert [each.plan.solvers for each in follow_ups.ablations(result)] == [(Bowl(), first.recommended)]


def test_without_a_budget_no_setting_may_work_much_longer_than_the_start():
    result = driven(asked(total=3, seconds=None))
    assert {stage.plan.budget.seconds for stage in result.stages[1:]} == {round(1.5 * RUN_SECONDS, 3)}


def test_too_short_a_time_is_refused_or_else_reported_once_it_is_known():
    with pytest.raises(InputError, match=r"too short .* at least 2 s"):
        asked(total=1)
    result = driven(asked(total=1, seconds=None))
    assert result.complete and len(result.stages) == 1 and "at least 2 s" in result.answer.verdict


def test_a_start_that_fails_is_not_tuned():
    verdict = driven(asked(Bowl(polish="broken"))).answer.verdict
    assert verdict == "Nothing was tuned. The starting setting failed on ring40: RuntimeError: it broke."


def test_nothing_is_recommended_until_the_check_is_whole():
    result = tuned()
    *search, check = result.stages
    for stages in (search[:1], search[:3], search, [*search, replace(check, runs=check.runs[:-1])]):
        part = replace(result, stages=tuple(stages))
        assert not part.complete and part.answer.searches[0].recommended is None
        assert part.answer.verdict.startswith("No setting is recommended yet")
        assert answer_notes(part)[-1] == "Run it again to go on from the saved runs."


def test_a_hosts_caps_cover_the_whole_request():
    with pytest.raises(InputError, match="60 CPU seconds a job, and this has 61"):
        asked([Bowl(), Flat()], 60, limits=HOSTED).check(HOSTED)
    request = asked([Bowl(), Flat()], 50, limits=(caps := replace(HOSTED, runs=150)))
    request.check(caps)
    assert 120 < sum(len(stage.plan) for stage in driven(request).stages) <= 150


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"total": 0}, "above 0 seconds"),
        ({"total": float("nan")}, "above 0 seconds"),
        ({"ranges": ["grid=1..2"]}, "Did you mean grit"),
        ({"ranges": ["x=1..2", "x=2..3"]}, "twice"),
        ({"ranges": ["x=1"], "only": "x"}, "nothing to tune"),
        ({"held_out": [0]}, "not held out"),
    ],
)
def test_bad_requests_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        asked(**options)
