"""The server's queue, as visitors meet it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.toys import Gated, Shuffle, cities, on_disk, results, study_request, until
from tspdash.analysis.request import Request
from tspdash.bounds.bound import Bound
from tspdash.cache import Cache
from tspdash.clock import add_work, setup
from tspdash.errors import InputError
from tspdash.inputs import builtin
from tspdash.limits import HOSTED, LOCAL
from tspdash.problem import graph
from tspdash.runs.executors import Workers
from tspdash.runs.plan import Plan
from tspdash.server import chores
from tspdash.server.scheduler import Order, Priority, Scheduler
from tspdash.server.service import RECENT_JOBS, Service, TabPage
from tspdash.storage.history import History, open_shared
from tspdash.workflows.steps import Race

pytestmark = pytest.mark.usefixtures("toys")


@pytest.fixture
def host(store):
    services = []

    def started(cores=2, **caps):
        services.append(Service(store, replace(HOSTED, **{"bound_seconds": 0, **caps}), Scheduler(Workers(cores))))
        return services[-1]

    yield started
    for service in services:
        for job in service.jobs():
            service.stop(job)
            job.settled.wait()


def page(owner, tab=""):
    return TabPage(str(owner), tab, "compare")


def start(service, where, asked, **options):
    return service.start(where, asked if isinstance(asked, Request) else Request(asked), **options).job


def quick(seed=0, runs=2, **more):
    return Plan.of(cities(seed, **more), Shuffle(), runs=runs, evaluations=5)


def timings(result):
    """They tell one computation from another of the same seeds."""
    return [run.seconds for run in result.all_runs()]


def gated(tag=0, runs=4, prefix="city", **options):
    return Plan.of(cities(prefix=prefix), Gated(tag=tag, silent=options.pop("silent", True)), runs=runs, **options)


def dump(store):
    with store.transaction() as db:
        return list(db.iterdump())


def ended(*jobs):
    assert all(job.settled.wait(30) for job in jobs)
    return [job.result for job in jobs]


def queued(job, watch):
    """A job joins the line from its own thread, so wait for that where the order matters."""
    until(lambda: job.place or job.request.plan.solvers[0].tag in watch.started)
    return job


def test_identical_requests_share_one_computation_but_no_names(host, watch):
    service = host()
    jobs = [start(service, page(owner), gated(prefix=f"{owner}-")) for owner in range(30)]
    watch.gate.set()
    experiments = ended(*jobs, start(service, page("late"), gated(prefix="30-")))
    assert len(watch.started) == 4
    for owner, experiment in enumerate(experiments):
        assert [run.seconds for run in experiment.runs] == [run.seconds for run in experiments[0].runs]
        assert {run.instance.names[0] for run in experiment.runs} == {f"{owner}-0"}


def test_viewers_of_the_same_runs_share_one_experiment(host, watch):
    service = host()
    first, second = (start(service, page(owner), gated()) for owner in "ab")
    noted = replace(gated(), instances=(replace(cities(), notes=("Skipped the row of a secret place.",)),))
    third = start(service, page("c"), noted)
    service.audiences._patience = 1e9  # so that no tick passes between two looks
    live = [job.result for job in (first, second, third)]
    assert [service.audiences.shown(result, True) for result in live] == [live[0], live[0], live[2]]
    watch.gate.set()
    outcomes = [*ended(first, second, third), *ended(start(service, page("d"), gated(), fresh=True))]
    # The first visitor's runs are new and the second's may be reused, which a page shows, so two recall them.
    recalled = [service.recall(page(owner), Request(gated())).job.result for owner in "ef"]
    one, two = (service.audiences.shown(result, False) for result in recalled)
    assert one is two and timings(one) == timings(outcomes[0]) == timings(outcomes[1])
    assert all(service.audiences.shown(result, False) is result for result in outcomes[2:])


def test_one_viewers_stop_leaves_the_run_to_the_others(host, watch):
    service = host()
    leaver, stayer = (start(service, page(owner), gated(runs=1, silent=False)) for owner in "ab")
    until(lambda: leaver.result.runs and stayer.result.runs)
    service.stop(leaver)
    assert ended(leaver) and leaver.stopped and stayer.racing and not stayer.stopped
    watch.gate.set()
    stopped, finished = ended(leaver, stayer)
    assert [run.status for run in stopped.runs + finished.runs] == ["stopped", "finished"]
    assert len(stopped.runs[0].tour) == 12 and len(watch.started) == 1


def test_run_straight_after_stop_gets_whole_runs(host, watch):
    service = host()
    first = start(service, page("a"), gated())
    until(lambda: watch.at_once == 2)
    service.stop(first)
    second = start(service, page("a"), gated())
    watch.gate.set()
    assert [run.status for run in ended(second)[0].runs] == ["finished"] * 4


def test_visitors_are_served_in_turn_and_told_their_place(host, watch):
    service = host(cores=1)
    jobs = [
        queued(start(service, page(owner, str(tag)), gated(tag, runs=2)), watch) for tag, owner in enumerate("aabc")
    ]
    until(lambda: [job.place for job in jobs] == [0, 3, 1, 2])
    watch.gate.set()
    ended(*jobs)
    assert watch.started == [0, 0, 2, 2, 3, 3, 1, 1] and watch.most_at_once == 1


def test_a_long_job_gives_way_after_its_turn(host, watch):
    service = host(cores=1)
    jobs = [
        queued(start(service, page(tag), gated(tag, runs=runs, seconds=5)), watch) for tag, runs in enumerate([6, 2])
    ]
    watch.gate.set()
    ended(*jobs)
    assert watch.started == [0, 0, 1, 1, 0, 0, 0, 0]


def test_the_queue_is_bounded(host, watch):
    service = host(jobs=3)
    for tab in "12":
        start(service, page("a", tab), gated(int(tab)))
    with pytest.raises(InputError, match=r"2 jobs under way.*make run"):
        start(service, page("a", "3"), gated(3))
    start(service, page("a", "2"), gated(4))  # in place of that tab's job
    start(service, page("b"), gated(5))
    with pytest.raises(InputError, match="queue is full"):
        start(service, page("c"), gated(6))
    assert service.history("c").listings() == []


def test_a_refused_plan_leaves_the_running_job_alone(host, watch):
    service = host()
    job = start(service, page("a"), gated())
    with pytest.raises(InputError, match="CPU seconds"):
        start(service, page("a"), gated(seconds=100))
    assert job.active and start(service, page("a"), gated()) is job


def test_an_evaluation_budget_is_metered(host):
    plan = Plan.of(cities(), Shuffle(), runs=50, evaluations=10**15)
    (experiment,) = ended(start(host(cpu_seconds=0.15), page("a"), plan))
    assert "limit of 0.15 CPU seconds" in experiment.notices[0]
    assert {run.status for run in experiment.runs} == {"stopped"}


def test_runs_that_overshoot_a_tiny_time_budget_are_metered(host):
    plan = Plan.of(cities(n=2000), Shuffle(), runs=2000, seconds=1e-9)
    (experiment,) = ended(start(host(cpu_seconds=0.01), page("a"), plan))
    assert "limit of 0.01 CPU seconds" in experiment.notices[0] and len(experiment.runs) < 1000


class SlowToStart(Shuffle, listed=False):
    def search(self, instance, rng, spent):
        with setup():
            add_work(7)
        return super().search(instance, rng, spent)


def test_set_up_is_metered(host):
    plan = Plan.of(cities(), SlowToStart(pause=0.01), runs=2000, evaluations=1)
    (experiment,) = ended(start(host(), page("a"), plan))
    assert "limit of 60 CPU seconds" in experiment.notices[0] and 9 <= len(experiment.runs) < 1000


def test_a_run_has_the_caps_of_its_own_job(host, store):
    capped, plan = host(), Plan.of(builtin("uniform:20"), "exact,method=dynamic", runs=1, evaluations=1)
    (refused,) = ended(start(capped, page("a"), plan))[0].runs
    (local,) = ended(start(Service(store, replace(LOCAL, bound_seconds=0), capped.scheduler), page("b"), plan))[0].runs
    assert "a run's 64 MB" in refused.error and local.status == "finished"


def test_matrices_that_do_not_fit_in_the_cache_are_not_built_for_every_run(host, monkeypatch):
    built, build = [], graph._matrix
    monkeypatch.setattr(graph, "shared", Cache(200_000))
    monkeypatch.setattr(graph, "_matrix", lambda *arguments: built.append(arguments) or build(*arguments))
    plan = Plan.of([builtin(f"uniform:100:{seed}") for seed in range(4)], "random", runs=20, evaluations=1)
    (experiment,) = ended(start(host(cores=1, cache_bytes=200_000), page("a"), plan))
    assert experiment.complete and len(built) == 2 * 4


def test_a_job_that_nobody_watches_is_dropped(host, watch):
    job = start(host(), page("a"), gated(silent=False))
    job.seen -= HOSTED.unwatched_seconds + 1
    assert "nobody had watched" in ended(job)[0].notices[0]
    until(lambda: watch.at_once == 0)


def test_a_host_drops_only_the_bounds_that_nobody_waits_for(host, watch, monkeypatch):
    def lower_bound(instance, *, stop, **_):
        until(lambda: watch.gate.is_set() or stop())
        return Bound(1.0, False, None)

    monkeypatch.setattr("tspdash.runs.lower.lower_bound", lower_bound)
    service = host(cores=1, bound_seconds=3, unwatched_bound_seconds=60)
    awaited, left = (start(service, page(seed), quick(seed)) for seed in range(2))
    until(lambda: not awaited.racing and not left.racing)
    left.seen -= 61
    (result,) = ended(left)
    assert result.complete and not result.notices and awaited.active
    watch.gate.set()
    assert ended(awaited)[0].bounds


def test_recall_computes_nothing(host, watch):
    service = host()
    request = Request(gated())
    assert service.recall(page("a"), request) is None
    job = start(service, page("a"), request)
    assert service.recall(page("a", "new tab"), request).job is job and service.recall(page("b"), request) is None
    watch.gate.set()
    ended(job)
    before = dump(service.store)
    recalled = host().recall(page("b"), request).job  # as after a restart
    assert not recalled.active and recalled.result.complete and results(recalled.result) == results(job.result)
    assert service.recall(page("c"), Request(gated(runs=5))) is None and len(watch.started) == 4
    assert dump(service.store) == before


def test_running_again_carries_on_the_same_experiment(host):
    service, plan = host(), Plan.of(cities(), Shuffle(), runs=2, evaluations=5)
    first, afresh = (ended(start(service, page(owner), plan, fresh=True))[0] for owner in "ab")
    (again,) = ended(start(service, page("a"), plan))
    assert [run.seconds for run in again.runs] == [run.seconds for run in first.runs]
    assert (afresh.reused, again.reused, len(service.history("a").listings())) == (0, 2, 1)


def test_deleting_a_running_experiment_leaves_nothing(host, watch, store):
    service = host()
    job = start(service, page("a"), gated(silent=False))
    until(lambda: job.result.runs)
    service.delete("b", job.saver.record)
    assert job.active
    service.delete("a", job.saver.record)
    ended(job)
    with store.transaction() as db:
        assert db.execute("SELECT count(*) FROM runs").fetchone()[0] == 0
    assert service.shown(page("a")) is None


def test_deleting_an_experiment_takes_its_copy_off_another_page(host):
    service = host()
    job = start(service, page("a"), quick())
    ended(job)
    service.show(page("a", "other"), job.result).job.copy_of = job.saver.record
    service.delete("a", job.saver.record)
    assert service.shown(page("a", "other")) is None


def test_many_jobs_leave_no_thread_and_few_jobs_in_memory(host):
    service, before = host(), threading.active_count()
    for owner in range(RECENT_JOBS + 20):
        ended(start(service, page(owner), Plan.of(cities(owner), Shuffle(), runs=2, evaluations=1)))
    service.tidy()
    assert sum(service.shown(page(owner)) is not None for owner in range(RECENT_JOBS + 20)) == RECENT_JOBS
    until(lambda: threading.active_count() <= before)


def test_a_replay_takes_a_core_from_the_runs_and_is_capped(host, watch):
    service, go = host(replay_seconds=0.002), threading.Event()

    def play(tell):
        tell(0.5)
        go.wait(30)
        while True:
            tell(0.6)

    replay = service.scheduler.submit(chores.replaying(play, service.limits, "a"))
    job = start(service, page("a"), gated())
    until(lambda: watch.at_once == 1 and replay.live)
    assert watch.most_at_once == 1
    go.set()
    assert replay.closed.wait(30) and "0.002 CPU seconds a replay" in str(replay.values[0][1])
    until(lambda: watch.at_once == 2)
    assert job.active


def test_a_bound_gives_way_to_runs_and_is_taken_up_again(host, watch, monkeypatch):
    calls = []

    def lower_bound(instance, *, seconds, tour, stop, watch):
        calls.append(seconds)
        until(lambda: len(calls) > 1 or stop())
        return Bound(float(len(calls)), False, None)

    def values():
        return [bound.value for bound in bounded.result.bounds.values()]

    monkeypatch.setattr("tspdash.runs.lower.lower_bound", lower_bound)
    service = host(cores=1, bound_seconds=3)
    bounded = start(service, page("a"), quick())
    until(lambda: calls)
    assert values() == [] and bounded.active and not bounded.racing
    job = start(service, page("b"), gated())
    until(lambda: watch.at_once == 1 and values() == [1])
    assert bounded.active
    watch.gate.set()
    ended(job, bounded)
    assert values() == [2] and calls == [3, 3]
    assert [bound.value for bound in service.history("a").open(bounded.saver.record).bounds.values()] == [2]


def fail(*_, **__):
    raise ZeroDivisionError("unforeseen")


def broken_workflow(request):
    yield Race(request.plan, "Comparing")
    fail()


@pytest.mark.parametrize(
    ("where", "fault"),
    [
        ("tspdash.storage.history.History.save", fail),
        ("tspdash.storage.history.History.save_head", fail),
        ("tspdash.server.saver.stored_runs", fail),
        ("tspdash.workflows.compare.compare", broken_workflow),
        ("tspdash.runs.lower.lower_bound", fail),
    ],
)
def test_an_exception_fails_that_job_alone(host, watch, monkeypatch, where, fault):
    service = host(bound_seconds=3)
    monkeypatch.setattr("tspdash.runs.lower.lower_bound", lambda *_, **__: Bound(1.0, False, None))
    bystander = start(service, page("b"), gated(runs=1))
    until(lambda: watch.at_once)
    with monkeypatch.context() as patch:
        patch.setattr(where, fault)
        job = start(service, page("a"), quick(1))
        (result,) = ended(job)
    assert "unforeseen" in job.error and "unforeseen" in result.notices[0]
    assert result.complete or where.endswith(("save", "save_head", "stored_runs"))
    watch.gate.set()
    for later in ended(bystander, start(service, page("a"), quick(1))):
        assert later.complete and later.bounds and not later.notices


@pytest.mark.parametrize("priority", [Priority.REPLAY, Priority.IDLE])
def test_an_exception_in_a_chore_fails_it_alone(host, priority):
    service = host(cores=1)
    order = service.scheduler.submit(Order.of({"bad": fail, "good": lambda *_: 1}, priority))
    assert order.closed.wait(30) and [type(value) for _, value in order.values] == [ZeroDivisionError, int]
    assert service.scheduler.remembered("bad") is None and ended(start(service, page("a"), quick()))[0].complete


def test_two_tabs_that_run_the_same_get_one_job(host, watch):
    service = host()
    with ThreadPoolExecutor(8) as pool:
        jobs = set(pool.map(lambda tab: start(service, page("a", str(tab)), gated()), range(8)))
    assert len(jobs) == len(service.history("a").listings()) == 1


def test_starts_at_the_same_moment_keep_to_the_queues_length(host, watch):
    service = host(jobs=3)
    with ThreadPoolExecutor(8) as pool:
        starts = [pool.submit(start, service, page(tag), gated(tag)) for tag in range(8)]
    assert sum(each.exception() is None for each in starts) == 3


def test_a_study_is_one_job_and_one_row_and_needs_no_page(host, store):
    service = host()
    job = start(service, page("a"), study_request(cities(prefix="secret")))
    service.clear(page("a"))
    assert job.settled.wait(30) and service.jobs() == [job]
    (listing,) = service.history("a").listings()
    assert (listing.kind, listing.finished, listing.size) == ("study", 40, 40)
    assert service.history("a").open(listing.id).whole_study.recommended.tours == 200 and b"secret" in on_disk(store)
    service.delete("a", listing.id)
    assert b"secret" not in on_disk(store) and not [line for line in dump(store) if line.startswith("INSERT")]


def test_afresh_leaves_the_older_study_its_own_check(host):
    service = host()
    older, newer = (ended(start(service, page("a"), study_request(), fresh=fresh))[0] for fresh in (False, True))
    history = service.history("a")
    assert [timings(history.open(each.id)) for each in history.listings()] == [timings(newer), timings(older)]
    assert timings(newer.whole_study.check) != timings(older.whole_study.check) and newer.reused == 0


def test_history_has_the_advice_for_each_starting_setting(host):
    service = host()
    for beta in (5, 1):
        plan = Plan.of(builtin("berlin52"), f"ants:textbook,iterations=10,beta={beta}")
        job = start(service, page("a"), Request.of(plan, "beta=1,2,5"))
        assert job.settled.wait(300)  # it may have to compile
    newer, older = (service.history("a").open(each.id).whole_study for each in service.history("a").listings())
    assert newer.recommended.beta == 5 and newer.advice == job.result.whole_study.advice and older.recommended is None


def shared(service, job):
    history = service.history(job.saver.owner)
    history.share(job.saver.record)
    return open_shared(service.store, history.listing(job.saver.record).token)


def test_looking_at_a_shared_study_stores_nothing(host, store, monkeypatch):
    monkeypatch.setattr("tspdash.runs.lower.lower_bound", lambda *_, **__: Bound(1.0, False, None))
    service = host()
    (own,) = ended(job := start(service, page("a"), study_request()))
    result, before = shared(service, job), dump(store)
    viewed = host(bound_seconds=3)
    shown = viewed.find_bounds(page("b"), viewed.show(page("b"), result))
    recalled = viewed.recall(page("b", "another tab"), result.request)
    assert results(ended(shown.job)[0]) == results(recalled.job.result) == results(own) and shown.job.result.bounds
    assert dump(store) == before


@pytest.mark.parametrize("end", [History.revoke, History.delete])
def test_the_cities_of_an_ended_link_cannot_be_run(host, end):
    service = host()
    ended(job := start(service, page("a"), quick()))
    plan = replace(shared(service, job).plan, seeds=(7,))
    assert not service.revoked(plan.instances)
    end(service.history("a"), job.saver.record)
    with pytest.raises(InputError, match="revoked"):
        start(service, page("b"), plan)
    assert service.revoked(plan.instances) and service.history("b").listings() == []


def test_the_owner_still_sees_a_link_after_afresh(host):
    service = host()
    ended(job := start(service, page("a"), quick()))
    shared(service, job)
    (afresh,) = ended(start(service, page("a"), quick(), fresh=True))
    assert [each.id for each in service.history("a").links_to(afresh.plan.instances)] == [job.saver.record]
    assert service.history("b").links_to(afresh.plan.instances) == service.history("a").links_to([cities(1)]) == []


def test_a_shared_stopped_comparison_has_its_runs(host, watch):
    service = host(cores=1)
    job = start(service, page("a"), Plan.of(cities(), [Shuffle(), Gated()], runs=2, evaluations=5))
    until(lambda: len(job.result.runs) == 2)
    service.stop(job)
    assert [run.status for run in ended(job)[0].runs] == ["finished", "stopped"]
    assert results(shared(service, job)) == results(job.result)


def test_afresh_changes_nothing_for_others_and_is_kept_for_that_visitor(host, watch):
    service, plan = host(cores=1), Plan.of(cities(), [Shuffle(), Gated(silent=True)], runs=1, evaluations=5)

    def seen_by(owner):
        recalled = host().recall(page(owner), Request(plan)).job.result
        assert timings(ended(start(service, page(owner), plan))[0]) == timings(recalled)
        return timings(recalled)

    watch.gate.set()
    (first,) = ended(start(service, page("a"), plan))
    watch.gate.clear()
    job = start(service, page("b"), plan, fresh=True)
    until(lambda: watch.at_once and service.history("b").listings()[0].finished)
    assert seen_by("during") == timings(first)
    watch.gate.set()
    (afresh,) = ended(job)
    assert seen_by("after") == seen_by("a") == timings(first) != timings(afresh) == seen_by("b")
    (longer,) = ended(start(service, page("b"), replace(plan, seeds=(0, 1))))
    assert timings(longer)[:2] == timings(afresh) and seen_by("last") == timings(first)


def test_a_trial_is_timed_ahead_of_a_job_that_holds_the_only_core(host):
    service, plan = host(cores=1), Plan.of(cities(), Shuffle(), runs=2, evaluations=10)
    trial = service.scheduler.submit(chores.trial(plan, "a"))
    job = start(service, page("a"), gated())
    assert trial.closed.wait(30) and job.racing
    assert len(chores.estimates(plan, service.scheduler, trial)) == 1
