"""Functions, programs and other people's solvers: charged for all their time, and ended when they have to be."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import tspdash
from tests.toys import cities, until
from tspdash import Budget, InputError, Solver, Step
from tspdash.cli import main
from tspdash.runs import supervisor
from tspdash.runs.dispatch import Dispatcher
from tspdash.runs.plan import Task
from tspdash.solvers import parse_spec
from tspdash.solvers.missing import MissingSolver
from tspdash.solvers.outside import Program, entry_of

PYTHON = [sys.executable, "-S", "-c"]
BURN = "import time\nwhile time.process_time() < {}: pass\n"
WRITE = "import sys; open(sys.argv[1], 'w').write('TOUR_SECTION\\n' + ' '.join(map(str, {})) + '\\n-1\\nEOF')\n"
IN_ORDER = WRITE.format("range(1, 13)")


def program(code, *arguments):
    return Program("mine", [*PYTHON, code, "{tour}", *arguments])


def run(entry, seconds, **options):
    return Dispatcher().run(Task(cities(), entry_of(entry), 7, Budget(seconds)), **options)


def shuffled(instance, seconds, seed):
    return np.random.default_rng(seed).permutation(instance.n)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_functions_race_under_their_names_in_one_warm_process(capsys):
    def talker(instance, seconds, seed):
        print(os.getpid(), seconds, seed)
        return list(range(instance.n))

    twins = [lambda instance, _, seed, k=k: shuffled(instance, 0, seed + k) for k in (0, 100)]
    result = tspdash.compare(cities(), [talker, *twins], runs=2, seconds=5, jobs=1)
    assert result.labels == ["talker", "lambda #1", "lambda #2"]
    (pid, *told), (same, *_) = (line.split() for line in capsys.readouterr().out.splitlines())
    assert told == ["5.0", "0"] and pid == same != str(os.getpid())
    assert [run.length for run in result.runs[1:3]] == [cities().length(shuffled(cities(), 0, k)) for k in (0, 100)]


def test_a_solver_pays_for_its_threads_and_programs():
    class Spender(Solver, listed=False):
        how: str

        def search(self, instance, rng, spent):
            def burn():
                while time.thread_time() < 0.1:
                    pass

            if self.how == "thread":
                (thread := threading.Thread(target=burn)).start()
                thread.join()
            else:
                subprocess.run([*PYTHON, BURN.format(0.1)], check=True)
            yield Step(np.arange(instance.n), instance.length(np.arange(instance.n)), 1)

    for how in ("thread", "program"):
        assert run(Spender(how=how), 5).seconds >= 0.1
    late = run(Spender(how="program"), 0.01)
    assert (late.status, len(late.tour)) == ("failed", 0) and late.error.startswith("over budget: it took 0.")


def test_a_program_that_overruns_keeps_only_the_tour_that_it_wrote_in_time(tmp_path):
    best = tspdash.solve(cities(), "climb", evaluations=2000).tour + 1
    until_seen = "import os, time\nwhile not os.path.exists(sys.argv[2]): time.sleep(0.02)\n"
    code = IN_ORDER + until_seen + BURN.format(60) + WRITE.format(best.tolist())
    late = run(program(code, tmp_path / "seen"), 0.1, watch=lambda _: (tmp_path / "seen").touch())
    assert (late.status, late.tour.tolist(), late.cut_short) == ("finished", list(range(12)), False)
    assert "of a budget of 0.1 s and was ended" in late.overrun and late.seconds <= 0.16


def test_a_function_that_overruns_keeps_the_tour_that_it_yielded_and_loses_its_children(tmp_path):
    def endless(instance, seconds, seed):
        child = subprocess.Popen([*PYTHON, "import time; time.sleep(60)"], start_new_session=True)
        (tmp_path / "pids").write_text(f"{os.getpid()} {child.pid}")
        yield range(instance.n)
        while True:
            pass

    late = run(endless, 0.1)
    assert (late.status, late.tour.tolist()) == ("finished", list(range(12))) and "was ended" in late.overrun
    until(lambda: all(gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


def test_a_program_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(supervisor, "IDLE_SECONDS", 0.3)
    hung = run(program("import os, sys, time; print(os.getpid(), file=sys.stderr); time.sleep(60)"), 0.1)
    assert hung.status == "failed" and "it hung for 0.5 s" in hung.error
    assert gone(int(hung.error.split()[-1]))


def test_stop_ends_a_program_and_keeps_its_tour(tmp_path):
    code = f"import os, sys; open(sys.argv[2], 'w').write(str(os.getpid()))\n{IN_ORDER}{BURN.format(60)}"
    seen = []
    stopped = run(program(code, tmp_path / "pid"), 60, stop=lambda: bool(seen), watch=seen.append)
    assert (stopped.status, stopped.tour.tolist()) == ("stopped", list(range(12)))
    until(lambda: gone(int((tmp_path / "pid").read_text())))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_no_program_behind(tmp_path):
    (tmp_path / "wait.py").write_text("import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(60)")
    command = ["compare", "eil51", "--program", f"mine='{sys.executable}' wait.py", "--runs", "1", "--seconds", "60"]
    environment = {**os.environ, "PYTHONPATH": str(tspdash.paths.PACKAGE.parent)}
    with subprocess.Popen([sys.executable, "-m", "tspdash", *command], cwd=tmp_path, env=environment) as process:
        until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text(), 60)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    until(lambda: gone(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize(
    ("entry", "error"),
    [
        (program("raise SystemExit('x' * 9000 + ' no licence')"), "exited with status 1. Its stderr ends: xxx"),
        (program("pass"), "wrote no tour"),
        (program(WRITE.format("[1] * 12")), "exactly once"),
        (program(WRITE.format("'ab'")), "'a' where a city's number should be"),
        (lambda *_: None, "no tour"),
        (lambda *_: [0.5] * 12, "exactly once"),
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: (os.write(2, b"last words"), os._exit(3)), "exited with status 3. Its stderr ends: last words"),
    ],
)
def test_a_fault_fails_the_run_with_its_cause(entry, error):
    failed = run(entry, 5)
    assert failed.status == "failed" and error in failed.error and len(failed.error) < 700


def test_a_program_gets_its_arguments_as_they_are_and_may_use_pipes(tmp_path):
    code = "import sys; open(sys.argv[1], 'w').write(repr(sys.argv[2:]) + sys.stdin.read()); print(*range(12))"
    file = tmp_path / "a b; $(c)"
    assert run(Program("pipes", [*PYTHON, code, file, "*", "-t={seconds},{seed}", "{x}"]), 5).status == "finished"
    assert file.read_text().startswith("['*', '-t=5,7', '{x}']NAME")


def test_a_result_saves_reopens_and_is_verified_without_any_code(tmp_path):
    def lk(instance, seconds, seed):
        return shuffled(instance, seconds, seed)

    result = tspdash.compare(cities(), [lk, program(IN_ORDER), "climb,restarts=0"], runs=2, seconds=5, jobs=1)
    result.save(file := tmp_path / "a.json")
    opened = tspdash.open_experiment(file)
    assert (opened.labels, opened.verdict()) == (result.labels, result.verdict()) and opened.report()
    assert [type(solver) for solver in opened.plan.solvers[:2]] == [MissingSolver] * 2
    assert sys.executable not in file.read_text()
    opened.save(tmp_path / "b.json")
    checked = tspdash.verify(tmp_path / "b.json")
    assert checked.ok and "2 replayed" in checked.summary and "4 measured again but not replayed" in checked.summary
    assert "mine can't be replayed" in " ".join(checked.notes)
    saved = json.loads(file.read_text())
    saved["runs"][0]["tour"][1:3] = saved["runs"][0]["tour"][2:0:-1]
    file.write_text(json.dumps(saved))
    assert not tspdash.verify(file).ok


@pytest.mark.parametrize("spec", ["program,arguments=ls", "function", "tours", "mine", "given", "outside", "peer"])
def test_no_spec_names_code_or_a_command(spec):
    with pytest.raises(InputError, match="no solver called"):
        parse_spec(spec)


def test_what_cannot_be_raced_is_refused_at_once():
    with pytest.raises(InputError, match="doesn't count evaluations"):
        tspdash.compare("eil51", shuffled, evaluations=100)
    with pytest.raises(InputError, match="nothing to tune in shuffled"):
        tspdash.tune("eil51", shuffled, 1)
    for command in ("", "no-such-program {tour}", "'open", 5):
        with pytest.raises(InputError, match="The command of mine"):
            Program("mine", command)


def test_a_module_with_a_lock_is_imported_by_the_worker(tmp_path, monkeypatch):
    source = "import threading\nlock = threading.Lock()\ndef mine(instance, *_):\n    with lock: return range(12)"
    (file := tmp_path / "locking.py").write_text(source)
    module = type(sys)("locking")
    module.__file__ = str(file)
    exec(source, vars(module))
    monkeypatch.setitem(sys.modules, "locking", module)
    assert run(module.mine, 5).tour.tolist() == list(range(12))
    file.write_text(source.replace("range(12)", "range(11, -1, -1)"))
    assert run(module.mine, 5).tour.tolist() == [0, *range(11, 0, -1)]


def test_the_command_races_a_folder_against_a_program_and_a_table(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    for name, far in (("a", 3), ("b", 4)):
        (tmp_path / "set" / f"{name}.csv").write_text(f"x,y\n0,0\n0,1\n{far},1\n{far},0\n")
    (tmp_path / "t.csv").write_text("instance,tour\na,1 3 2 4\nb.csv,0 1 2 3 0\n")
    entries = ["--program", f"p='{sys.executable}' -S -c 'print(1, 2, 3, 4)'", "--tours", "t=t.csv", "--solver", "lk"]
    for source in ("set", "set/*.csv"):
        with pytest.raises(SystemExit, match="0"):
            main(["compare", source, *entries, "--runs", "1", "--seconds-per-city", "0.02", "--json", "--jobs", "1"])
        runs = json.loads(capsys.readouterr().out)["runs"]
        assert [(run["solver"], run["timed"]) for run in runs[:3]] == [("lk", True), ("p", True), ("t", False)]
        assert [run["length"] for run in runs] == pytest.approx([8, 8, 6 + 2 * 10**0.5, 10, 10, 10])


def test_a_function_cannot_change_the_cities_that_it_is_measured_on():
    assert "read-only" in run(lambda instance, *_: instance.coords.fill(0), 5).error


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_a_program_pays_for_what_it_sends_to_the_background(tmp_path):
    code = "import os, sys, time\nif os.fork(): time.sleep(60)\nif os.fork(): sys.exit()\nos.setsid()\n"
    late = run(
        program(f"{code}open(sys.argv[2], 'w').write(str(os.getpid()))\n{BURN.format(60)}", tmp_path / "pid"), 0.1
    )
    assert late.error.startswith("over budget: it took")
    until(lambda: gone(int((tmp_path / "pid").read_text())))


def test_solve_and_compare_take_the_reading_options(tmp_path):
    (file := tmp_path / "a.csv").write_text("x,y\n0,0\n3,4\n")
    assert tspdash.solve(file, "climb", evaluations=1, metric="manhattan").length == 14
    assert tspdash.compare([file], "climb", evaluations=1, runs=1, metric="manhattan", open=True).runs[0].length == 7
