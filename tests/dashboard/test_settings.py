"""What is raced is what the page shows."""

import re

QUICK = "solver=anneal&solver=climb&evaluations=2000&runs=2"


def board(tab):
    return " ".join(cell for row in tab.rows() for cell in row.values())


def test_limits_in_the_closed_panel_are_on_show_and_a_target_goes_with_its_cities(app, new_tab):
    tab = new_tab(f"{app}/?cities=ch130&{QUICK}&target=6110")
    tab.sees("ends after 2,000 evaluations or at a length of 6,110")
    tab.choose("Sample", "eil51")
    tab.sees("target length was for other cities")
    tab.is_at("cities=eil51.*evaluations=2000&seed")


def test_an_open_path_is_for_all_instances_unless_the_link_was_for_the_first(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&cities=berlin52&open=1&{QUICK}")
    tab.sees("eil51: open path. berlin52: round trip.")
    tab.tick("Same route shape and metric for all")
    tab.is_at("open=1&all=1")
    tab.reload()
    tab.sees("eil51, berlin52: open path.")
    tab.unfold("Route shape and metric")
    tab.choose("Shape", "Round trip")
    tab.choose("Metric", "Manhattan")
    tab.sees("eil51, berlin52: round trip, manhattan distances.")
    tab.is_at("metric=manhattan&all=1")
    tab.reload()
    tab.unfold("Route shape and metric")
    tab.choose("Metric", "EUC_2D")
    tab.sees("eil51, berlin52: round trip.")


def test_a_renamed_entry_keeps_its_results_and_a_hybrid_races_like_for_like(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&solver=anneal&solver=ants&evaluations=2000&runs=2")
    before = [(row["Best"], row["Time to best"]) for row in tab.run()]
    tab.unfold("Annealing")
    tab.fill("Name", "Mine, *hot*")
    assert "Mine, *hot*" in board(tab)
    assert [(row["Best"], row["Time to best"]) for row in tab.rows()] == before
    tab.reload()
    assert "Mine, *hot*" in board(tab) and "hybrid" in board(tab)

    tab.press("Race like for like", first=True)
    assert "Mine, *hot*" in board(tab) and "hybrid" not in board(tab)
    tab.tab("Replay")
    assert tab.download("Download as a GIF").startswith(b"GIF89a")


def test_the_report_has_the_earlier_curve_and_the_typed_target_gap(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&solver=anneal&evaluations=2000&runs=2")
    tab.run()
    tab.unfold("Annealing")
    tab.fill("neighbours", 4)
    tab.sees("Before the change")
    tab.run()
    tab.tab("Statistics")
    tab.choose("View", "Time to target")
    tab.fill("Target gap (%)", "7,25")
    (figure,) = tab.figures().values()
    assert "7.25%" in figure["layout"]["yaxis"]["title"]["text"]
    tab.tab("Export")
    report = tab.download("Download report").decode()
    assert "within 7.25%" in report and "Before: neighbours=6" in report


def test_an_example_asks_before_it_stops_a_job_and_a_stopped_run_has_its_tour(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&solver=anneal&seconds=100&runs=1")
    tab.press("Run")
    tab.sees(re.compile(r"^Annealing \d{3}"))
    tab.choose("Examples", "Cooling too fast")
    tab.sees("Opening the example stops the runs under way")
    tab.press("Not now")
    tab.press("Stop")
    tab.sees(re.compile("^Annealing .*from a stopped run"))
    tab.sees("Download route")


def test_textbook_solvers_can_be_left_to_finish(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&solver=anneal:textbook&solver=climb:textbook&evaluations=10000&runs=2")
    assert "Cut short" in tab.run()[0]
    tab.press("Let each solver finish")
    tab.is_at("seconds=auto")
    assert "Cut short" not in tab.rows()[0]


def test_starting_from_a_tour_of_ones_own(app, new_tab):
    tab = new_tab(f"{app}/?cities=eil51&solver=climb&evaluations=1&runs=2")
    tab.unfold("Route shape and metric")
    tab.choose("Solvers start from", "A tour file")
    tab.has("Run", enabled=False)
    tab.upload("short.tour", b"1 2 3")
    tab.sees("has 3 cities, and there are 51")
    tab.upload("mine.tour", " ".join(map(str, [2, 1, *range(3, 52)])).encode())
    tab.sees("starting from your tour (1,3")
    length = tab.run()[0]["Best"]
    tab.reload()
    assert tab.rows()[0]["Best"] == length
    tab.sees(f"starting from your tour ({length})")
    tab.unfold("Route shape and metric")
    tab.choose("Solvers start from", "The cities in the order listed")
    tab.sees("starting from your tour (1,308)")
    assert not tab.table()


def test_a_route_goes_by_way_of_other_stops_once_that_is_chosen(app, new_tab):
    tab = new_tab(f"{app}/route")
    tab.upload("roads.csv", b"from,to,km\nAsh,Birch,1\nBirch,Cedar,2\nAsh,Cedar,9\nCedar,Elm,4\n")
    tab.sees("Elm is a dead end")
    tab.tick("Go by way of other stops")
    tab.lacks("Elm is a dead end")
    tab.press("Run")
    tab.sees(re.compile("^Length 14$"))
    assert tab.download("CSV").startswith(b"order,name,via,leg_to_next")

    tab.reload()
    tab.sees(re.compile("^Length 14$"))
    tab.tick("Go by way of other stops")
    tab.sees("Elm is a dead end")
