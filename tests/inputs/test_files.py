"""Each file in files/ stands for a kind that users bring; expected.csv gives its outcome."""

import csv
from itertools import permutations
from pathlib import Path

import pytest

from tspdash.errors import InputError
from tspdash.inputs import Question, ReadOptions, load, read

FILES = Path(__file__).parent / "files"
with (FILES / "expected.csv").open(encoding="utf-8") as file:
    EXPECTED = {row["file"]: row for row in csv.DictReader(file)}
CAUSES = {
    "geo_latitude_out_of_range.csv": ["Row 3", "(lat)", "148.208", "-90..90"],
    "geo_columns_swapped.csv": ["swapped", "--columns lon=2,lat=3"],
    "geo_decimal_point_lost.csv": ["Row 2", "(lat)", "48.137.000"],
    "names_only.csv": ["No coordinates", "latitude and longitude or x and y"],
    "xy_n1.csv": ["Found 1 city", "at least 2"],
    "xy_three_unlabelled_columns.csv": ["which two", "--columns"],
    "matrix_minus_one.csv": ["negative", "Alder-Dogwood, Birch-Elm", "--forbidden=-1"],
    "tsplib_dimension_mismatch.tsp": ["DIMENSION is 5", "8 rows"],
}


def named(*outcomes):
    return [name for name, row in EXPECTED.items() if row["outcome"] in outcomes]


def best_tour(instance):
    distances = instance.distances.tolist()
    tours = ((0, *rest) for rest in permutations(range(1, instance.n)))
    return min(tours, key=lambda tour: sum(distances[tour[i - 1]][tour[i]] for i in range(len(tour))))


@pytest.mark.parametrize("name", named("solve"))
def test_loads_with_the_expected_optimum_whatever_it_is_called(name):
    instance, expected = read((FILES / name).read_bytes(), "upload.bin"), EXPECTED[name]
    assert (instance.n, instance.metric) == (int(expected["n"]), expected["metric"])
    assert instance.length(best_tour(instance)) == pytest.approx(float(expected["optimum"]), rel=1e-6)


@pytest.mark.parametrize("name", named("refuse", "ask"))
def test_error_names_the_cause(name):
    with pytest.raises(InputError) as error:
        load(FILES / name)
    assert [cause for cause in CAUSES[name] if cause not in str(error.value)] == []


@pytest.mark.parametrize("name", named("ask"))
def test_the_first_answer_settles_a_question(name):
    with pytest.raises(Question) as error:
        load(FILES / name)
    assert load(FILES / name, ReadOptions(**next(iter(error.value.answers.values())))).n >= 5


@pytest.mark.parametrize(
    ("name", "order"),
    [("matrix_asymmetric.csv", "Alder Dogwood Birch Cedar Fir Elm Gum"), ("tsplib_directed.atsp", "1 6 5 2 3 4")],
)
def test_rows_are_where_a_leg_starts(name, order):
    instance = load(FILES / name)
    assert [instance.labels[city] for city in best_tour(instance)] == order.split()


def test_names_survive():
    names = ["NA", "007", "=1+1", "<b>x</b>", 'Elm, "Upper"', "Twin", "Twin", "None"]
    assert load(FILES / "xy_awkward_names.csv").names == names
    assert load(FILES / "geo_gbk_zh.csv").names[1] == "北京"
    assert load(FILES / "geo_utf16_ru.txt").names[0] == "Москва"
    assert load(FILES / "geo_headers_es.csv").names[0] == "Málaga"


def test_what_is_ignored_is_said():
    assert "demands and capacity are ignored" in load(FILES / "tsplib_cvrp.vrp").notes[0]
    assert "Row 8 repeats the first city" in load(FILES / "geo_closing_row.csv").notes[0]
