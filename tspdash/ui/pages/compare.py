"""The Compare page: cities, solvers and Run on the left; the map, or the results, on the right."""

from dataclasses import dataclass, replace
from functools import cache, partial

import streamlit as st

from tspdash.analysis.labels import counted
from tspdash.errors import InputError
from tspdash.experiments.examples import EXAMPLES, Example, example_of
from tspdash.experiments.experiment import Experiment, Plan
from tspdash.experiments.limits import limits
from tspdash.inputs import builtin, samples
from tspdash.instance import Instance
from tspdash.outputs.maps import tour_map
from tspdash.outputs.wording import cost_text
from tspdash.ui import links, session, text
from tspdash.ui.budget import budget_editor
from tspdash.ui.chart import chart, to_json
from tspdash.ui.cities import pick_cities
from tspdash.ui.entries import add_entries, entry_list
from tspdash.ui.instances import with_more_instances
from tspdash.ui.links import Link
from tspdash.ui.memo import kept
from tspdash.ui.progress import COMPILING, follow, wait_for
from tspdash.ui.session import Job
from tspdash.ui.share import share_button

PAGE = "compare"


@dataclass
class State:
    start: Plan  # what the widgets began with
    edition: int = 0  # new keys make the widgets begin again
    earlier: Experiment | None = None  # the result before the last change of parameters
    problem: str = ""  # why the last press of Run was refused

    def key(self, name: str) -> str:
        return f"{PAGE}-{self.edition}-{name}"

    def load(self, plan: Plan) -> None:
        for key in [key for key in st.session_state if str(key).startswith(self.key(""))]:
            del st.session_state[key]
        self.start, self.edition, self.earlier = plan, self.edition + 1, None


@cache
def default_plan() -> Plan:
    return Plan.of(builtin("europe-200"), ["anneal", "climb", "ants"], seconds=0.15)


def page() -> None:
    state: State = st.session_state.setdefault(f"{PAGE}-state", State(default_plan()))
    try:
        if link := links.opened(PAGE):
            state.load(link.plan)
    except InputError as error:
        text.error(str(error))
        st.button("Start without the link", on_click=links.dismiss)
        return

    with st.container(key="workbench"):
        left, right = st.columns([3, 7.4], gap="medium")
    with left:
        cities, plan = _settings(state)
        _run_bar(state, plan)
    with right:
        _heading(state, cities, plan)
        job = session.current(PAGE)
        if job and plan and job.plan.signature == plan.signature:
            follow(PAGE, partial(_results, state))
        else:
            _before_run(state, cities, plan, job)
    if plan:
        links.write(PAGE, Link(plan))
        session.warm_up(plan.instances[0], plan.solvers)


def _settings(state: State) -> tuple[Instance | None, Plan | None]:
    start, instances, plan = state.start, [], None
    with st.container(gap="xsmall"):
        st.subheader("Cities", anchor=False)
        cities = pick_cities(state.key("cities"), start.instances[0], show_map=False)
        with text.input_errors():
            instances = with_more_instances(state.key("instances"), cities, start.instances[1:]) if cities else []
    with st.container(gap="xsmall"):
        st.subheader("Solvers", anchor=False)
        solvers = entry_list(state.key("entries"), start.solvers)
    with st.container(gap="xsmall"), text.input_errors():
        budget, seeds = budget_editor(state.key("budget"), start.budget, start.seeds)
        if instances and solvers:
            asked = replace(Plan.of(instances, solvers, runs=1), seeds=seeds, budget=budget)
            limits().check_plan(asked)
            plan = asked
    return cities, plan


def _run_bar(state: State, plan: Plan | None) -> None:
    job = session.current(PAGE)
    running = bool(job and plan and job.active and job.plan.signature == plan.signature)
    with st.container(key="run-bar", gap="xxsmall"):
        style = {"icon": ":material/play_arrow:", "type": "primary", "width": "stretch"}
        if st.button("Run", key="run", disabled=plan is None or running, **style) and plan:  # type: ignore[arg-type]
            _start(state, plan)
        if state.problem:
            text.error(state.problem)
            state.problem = ""
        if plan:
            text.caption(cost_text(plan) + ("" if plan.cpu_seconds else ", with no limit on time"))


def _start(state: State, plan: Plan, fresh: bool = False) -> None:
    job = session.current(PAGE)
    try:
        session.start(PAGE, plan, fresh)
    except InputError as error:
        state.problem = str(error)
        return
    if job and job.plan.signature != plan.signature:
        state.earlier = job.snapshot()


def _open_example(state: State, example: Example) -> None:
    _start(state, example.plan)
    state.load(example.plan)


def _heading(state: State, cities: Instance | None, plan: Plan | None) -> None:
    if plan and len(plan.instances) > 1:
        title = counted(len(plan.instances), "instance")
    elif cities and cities.source in samples() and cities.geographic:
        title = samples()[cities.source].title
    else:
        title = f"{cities.name}, {cities.n:,} cities" if cities else "Choose some cities"
    example = plan and example_of(plan)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.header(text.literal(example.title if example else title), anchor=False, width="stretch")
        st.menu_button(
            "Examples",
            list(EXAMPLES),
            key="examples",
            icon=":material/school:",
            on_click=lambda: _open_example(state, EXAMPLES[st.session_state.examples]),
        )
        if plan:
            share_button(PAGE, Link(plan))
    place = st.empty()
    if example:
        place.markdown(text.literal(example.text))


def _results(state: State, job: Job) -> None:
    # These need scipy.stats, which the first page must not wait for.
    from tspdash.outputs.earlier import superseded
    from tspdash.ui.results import show_results

    live = job.active
    experiment = job.snapshot()
    show_results(experiment, PAGE, live, state.earlier)
    with st.container(horizontal=True):
        old = superseded(state.earlier, job.plan)
        if old and not live and st.button("Put the earlier settings on the leaderboard too"):
            add_entries(state.key("entries"), old)
            _start(state, replace(job.plan, solvers=(*job.plan.solvers, *old)))
            st.rerun()
        if experiment.reused and not live and st.button("Run afresh", help="Compute the saved runs again."):
            _start(state, job.plan, fresh=True)
            st.rerun()


def _before_run(state: State, cities: Instance | None, plan: Plan | None, job: Job | None) -> None:
    if job:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            what = "A comparison with other settings is still running" if job.active else "The settings have changed"
            st.markdown(f"{what}. Press **Run** for results with these.", width="stretch")
            st.button("Back to those settings" if job.active else "Undo changes", on_click=state.load, args=[job.plan])
        follow(PAGE, lambda _: None)
    else:
        st.markdown("Which solver finds the shortest tour? Press **Run** to race them on the same budget and seeds.")
    if job and plan and not job.active and _old_curves(job.snapshot(), plan):
        return
    if cities:
        chart(kept(cities, "map", None, lambda: to_json(tour_map(cities))), "cities", 470)
    wait_for(lambda: not session.compiling(), lambda: COMPILING)
    if not job:
        st.caption("Or open an example:")
        with st.container(horizontal=True, gap="xsmall"):
            for example in EXAMPLES.values():
                st.button(example.title, on_click=_open_example, args=[state, example], size="small")


def _old_curves(earlier: Experiment, plan: Plan) -> bool:
    """While a parameter is being changed, show the curves that it is about to be compared with."""
    from tspdash.outputs.earlier import superseded
    from tspdash.outputs.figures import convergence

    if not superseded(earlier, plan):
        return False
    st.subheader("Before the change", anchor=False)
    st.caption("These curves come from the earlier settings. Those that you changed will stay in view, in grey.")
    chart(kept(earlier, "before", None, lambda: to_json(convergence(earlier))), "before", 340)
    return True
