import csv

import numpy as np
import pytest

from tspdash.errors import InputError
from tspdash.inputs import ReadOptions, load, read

MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
SQUARE = "NAME: a\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 0 8\nEOF\n"


def parse(text, **options):
    return read(text.encode(), "a.txt", ReadOptions(**options))


def test_every_file_loads_and_each_optimal_tour_has_its_published_length(tsplib):
    with (tsplib / "optima.csv").open() as file:
        optima = {row["file"]: int(row["optimum"]) for row in csv.DictReader(file)}
    tours = 0
    for name, optimum in optima.items():
        instance, tour = load(tsplib / name), (tsplib / name).with_suffix(".opt.tour")
        assert instance.optimum == optimum, name
        if tour.exists():
            nodes = [int(word) - 1 for word in tour.read_text().split("TOUR_SECTION")[1].split() if word.isdigit()]
            assert instance.length(nodes) == optimum, name
            tours += 1
    assert tours == len(list(tsplib.glob("*.opt.tour")))
    with pytest.raises(InputError, match="FIXED_EDGES_SECTION"):
        load(tsplib / "linhp318.tsp")


@pytest.mark.parametrize(
    ("form", "weights"),
    [
        ("FULL_MATRIX", "9 1 2 3 1 9 4 5 2 4 9 6 3 5 6 9"),
        *((form, "1 2 3\n4 5 6") for form in ("UPPER_ROW", "LOWER_COL")),
        *((form, "1 2 4 3 5 6") for form in ("LOWER_ROW", "UPPER_COL")),
        *((form, "0 1 2 3 0 4 5 0 6 0") for form in ("UPPER_DIAG_ROW", "LOWER_DIAG_COL")),
        *((form, "0 1 0 2 4 0 3 5 6 0") for form in ("LOWER_DIAG_ROW", "UPPER_DIAG_COL")),
    ],
)
def test_matrix_formats(form, weights):
    text = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {form}\nEDGE_WEIGHT_SECTION\n{weights}"
    assert parse(text).matrix.tolist() == MATRIX


@pytest.mark.parametrize(
    ("weights", "point", "distance"),
    [
        *[
            ("EUC_2D", "3 4.1", 5),
            ("CEIL_2D", "3 4.1", 6),
            ("MAN_2D", "3.2 4.3", 8),
            ("MAX_2D", "3 4.5", 5),
            ("ATT", "30 40", 16),
        ],
        *[
            ("EUC_3D", "2 3 6", 7),
            ("MAN_3D", "2 3 6", 11),
            ("MAX_3D", "2 3 6", 6),
            ("GEO", "0.30 0", 56),
            ("GEOM", "0.5 0", 55662),
        ],
    ],
)
def test_weights(weights, point, distance):
    origin = " 0" * len(point.split())
    assert parse(f"EDGE_WEIGHT_TYPE : {weights}\nNODE_COORD_SECTION\n1{origin}\n2 {point}").between(0, 1) == distance


def test_an_optimum_goes_by_content_not_by_name():
    coords = load("eil51").coords

    def text(name, coords):
        rows = "".join(f"{node} {x} {y}\n" for node, (x, y) in enumerate(coords, 1))
        return f"NAME: {name}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}"

    assert parse(text("mine", coords)).optimum == 426
    assert parse(text("eil51", coords + np.eye(51, 2))).optimum is None
    assert parse(text("eil51", coords), metric="euclidean").optimum is None


def test_loose_spelling():
    text = "\ufeffMy cities\n" + SQUARE.lower().replace(": ", "\t:\t").replace("\n2 ", "\n\n 20\t")
    instance = parse(text + "after the end")
    assert (instance.length([0, 1, 2]), instance.names) == (18, ["1", "20", "3"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2 3 4", "2 3 four", "Row 6, column 3: 'four'"),
        ("2 3 4", "2 3 nan", "Row 6, column 3"),
        ("2 3 4", "2 3", "Row 6 has 2 columns"),
        ("2 3 4", "1 3 4", "node 1 is listed twice"),
        ("DIMENSION: 3", "DIMENSION: 999999999", "200,000"),
        ("DIMENSION: 3", "DIMENSION: many", "whole number"),
        ("EUC_2D", "XRAY1", "XRAY1 is not supported"),
        ("NAME: a", "TYPE: SOP", "SOP"),
        ("NAME: a", "TYPE: TOUR", "tour"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "FIXED_EDGES_SECTION"),
        ("3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD", "5001\nEDGE_WEIGHT", "5,000 x 5,000"),
        ("TYPE: EUC_2D\nNODE_COORD", "FORMAT: UPPER_ROW\nEDGE_WEIGHT", "needs 3 weights, but there are 9"),
    ],
)
def test_errors_name_the_cause(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse(SQUARE.replace(old, new))
