"""Running a request for a script or a command, with a progress bar for each step."""

from contextlib import ExitStack
from typing import Any

from tspdash.analysis.reference import reference
from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.analysis.text import length_text
from tspdash.outputs.progress import Bar, progress_bar
from tspdash.outputs.wording import cost_text
from tspdash.server.execute import execute
from tspdash.server.job import Job
from tspdash.workflows.steps import Race, Step


def run_request(request: Request, progress: bool | None, **options: Any) -> Result:
    """`options` are those of `execute`."""
    shown: Step | None = None
    bar, single = Bar(), request.workflow == "route"

    def watch(job: Job) -> None:
        nonlocal shown, bar
        # Steps that each fill a part of a bar share it.
        if (step := job.step) and step is not shown and not (_is_part(step) and shown and shown.title == step.title):
            bars.close()
            plan, timed = step.plan if isinstance(step, Race) else None, options.get("scheduler") is None
            cost = cost_text(plan, options.get("jobs"), timed=timed) if plan and not (single or _is_part(step)) else ""
            shown, bar = step, bars.enter_context(progress_bar(step.title, 1 if plan else None, progress, cost))
        if bar.shown and job.racing:
            best = (f"best {length_text(run.length)}" for run in job.result.runs) if single else None
            bar.update(job.progress[2], job.status if best is None else "".join(best))
        elif bar.shown and single and (result := job.result).bounds:
            (run,), (bound,) = result.runs, result.bounds.values()
            bar.update(0, f"{reference(run.instance, run.length, bound).describe(run.length)}; Ctrl-C settles for that")

    with ExitStack() as bars:
        return execute(request, watch=watch, **options)


def _is_part(step: Step) -> bool:
    return isinstance(step, Race) and step.span != (0, 1)
