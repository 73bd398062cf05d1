"""Formats other than plain tables, durations, the order of degrees, huge numbers, and a host's caps."""

import gzip
import io
import json
import sys
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import xlsxwriter

from tspdash.errors import InputError
from tspdash.inputs import Question, ReadOptions, load, read
from tspdash.limits import HOSTED, LOCAL
from tspdash.problem.graph import graph_of

PLACES = [("A", 48.5, 11.25), ("B", 50.5, 7.5), ("C", 52.25, 13.5)]
RECORDS = [{"name": name, "lat": lat, "lon": lon} for name, lat, lon in PLACES]
FEATURES = [
    {
        "type": "Feature",
        "properties": {"name": name, "lat": 0},
        "geometry": {"type": "Point", "coordinates": [lon, lat]},
    }
    for name, lat, lon in PLACES
]
MATRIX = [[0, 5, 7], [6, 0, None], [2, 3, 0]]


def each(row):
    return "".join(row.format(*place) for place in PLACES)


def parse(content, **options):
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    return read(content if isinstance(content, bytes) else content.encode(), "file", ReadOptions(**options))


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(name, text):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


MARKS = each(
    "<Placemark><name>{}</name><Point><coordinates> {2},{1},0 </coordinates></Point></Placemark>".replace("{}", "{0}")
)
KML = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>{MARKS}</Folder></Document></kml>'
GPX = "<gpx><rte>" + each('<rtept lat="{1}" lon="{2}"><name>{0}</name></rtept>') + "</rte></gpx>"


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        {"version": 2, "stops": RECORDS},
        "\n".join(map(json.dumps, RECORDS)),
        [{"name": name, "location": {"lat": lat, "lng": lon}} for name, lat, lon in PLACES],
        {name: {"lat": lat, "lon": lon} for name, lat, lon in PLACES},
        {field: [record[field] for record in RECORDS] for field in RECORDS[0]},
        {"depot": RECORDS[0], "stops": RECORDS[1:]},
        {field: dict(enumerate(record[field] for record in RECORDS)) for field in RECORDS[0]},
        {"columns": ["name", "lat", "lon"], "data": PLACES},
        "name,start,end,location\n" + each('{0},8:00,9:00,"{1}, {2}"\n'),
        "name,lat,lon,name.1,lat.1,lon.1\nA,48.5,11.25,C,52.25,13.5\nB,50.5,7.5,,,",
        [["name", "lat", "lon"], *PLACES],
        {"type": "FeatureCollection", "features": FEATURES},
        KML,
        GPX,
        gzip.compress(GPX.encode("utf-16")),
        gzip.compress(("name;lat;lon\n" + each("{0};{1};{2}\n")).encode()),
        npy(np.array(PLACES, [("name", "U5"), ("lat", float), ("lon", float)])),
    ],
    ids=lambda _: "file",
)
def test_places(content):
    instance = parse(content)
    assert (instance.metric, instance.names) == ("haversine", ["A", "B", "C"])
    assert instance.coords.tolist() == [[lon, lat] for _, lat, lon in PLACES]


@pytest.mark.parametrize(
    "content",
    [
        MATRIX,
        {"code": "Ok", "destinations": [{"location": [1.5, 2.5]}] * 3, "durations": MATRIX},
        {"names": list("ABC"), "matrix": MATRIX},
        {"sources_to_targets": [[{"distance": d, "time": 1} for d in row] for row in MATRIX]},
        {"rows": [{"elements": [{"distance": {"value": d}} for d in row]} for row in MATRIX]},
        {"A": {"B": 5, "C": 7}, "B": {"A": 6}, "C": {"A": 2, "B": 3}},
        [{"from": a, "to": b, "km": d} for a, row in enumerate(MATRIX) for b, d in enumerate(row)],
        "# roads\n" + "".join(f"{a},{b},{{'weight': {d}}}\n" for (a, b), d in np.ndenumerate(MATRIX) if d),
        "3\n0 5 7\n6 0 x\n2 3 0\nDock 3 North\nGate 2\nBay 1",
        npy(np.array(MATRIX, float)),
        ",A,B,C\nA,0,0:05,7 min\nB,0:06:00,-,x\nC,0h 2m,0:03,0:00",
        "from,to,time\nA,B,0:05\nA,C,0:07\nB,A,0:06\nC,A,0:02\nC,B,0:03",
        "0:00 0:05 0:07\n0:06 0:00 x\n0:02 0:03 0:00",
    ],
    ids=lambda _: "file",
)
def test_distances(content):
    assert parse(content).matrix.tolist() == [[0, 5, 7], [6, 0, np.inf], [2, 3, 0]]


def test_a_second_table_is_named_and_can_be_chosen():
    tables = {"durations": [[0, 9], [9, 0]], "distances": [[0, 4], [4, 0]]}
    assert (parse(tables).matrix[0, 1], parse(tables, sheet="durations").matrix[0, 1]) == (4, 9)
    assert "another: durations" in parse(tables).notes[0]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"x,y\n0,0\n3,4"))))
    assert load("-").length([0, 1]) == 10


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([*RECORDS, {"name": "Total"}], r"Row 4, column 2 \(lat\)"),
        ([*FEATURES, {"type": "Feature", "geometry": None}], "Row 4"),
        (KML.replace("</Folder>", "<Placemark><name>D</name></Placemark></Folder>"), "Row 4"),
        (GPX.replace('lat="50.5"', ""), "Row 2"),
        (GPX[:-9], "not valid XML"),
        ('<!DOCTYPE gpx [<!ENTITY a "b">]>' + GPX, "only GPX and KML"),
        (json.dumps(RECORDS)[:-9], "like JSON"),
        ('{\n"format": "tspdash experiment", "runs": []}', "saved experiment"),
        (npy(np.array([{}, {}])), "pickles"),
        (gzip.compress(GPX.encode())[:-20], "damaged"),
        ("G21\nG90\nG0 X1.5 Y2\nG1 Z-1\nG0 X3 Y4\n", "G-code"),
        (",A,B,C\nA,0:00,1:17,0.03\nB,1:17,0:00,0:20\nC,0:40,0:20,0:00", "Row 2, column 4"),
        (",A,B,C\nA,0,1:17,40\nB,77,0,20\nC,40,20,0", "Row 2, column 3"),
        ("from,to,km\nA,B,1\nA,C,2\nB,C,3\nTotal Garage,A,", "Row 5, column 3"),
        ("order,name,leg_to_next,running_total\n1,A,5,5\n2,B,7,12\n3,C,3,15", "No coordinates"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "file",
)
def test_errors_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        parse(content)


def test_bare_degrees_are_a_question_unless_only_one_order_fits():
    options = ReadOptions(metric="haversine")
    with pytest.raises(Question, match="Either number could be the latitude") as question:
        load(europe := np.array([place[1:] for place in PLACES]), options)
    answers = question.value.answers.values()
    assert [load(europe, replace(options, **answer)).coords[0, 0] for answer in answers] == [11.25, 48.5]
    asia = europe + np.array([0, 100])
    assert load(asia, options).coords[0].tolist() == load(asia[:, ::-1], options).coords[0].tolist() == [111.25, 48.5]


def test_compound_headers_and_constraints():
    instance = parse("Notiz;Kundenname;x;y;Zeitfenster;demand\nfoo;A;1;2;8-9;5\nbar;B;3;4;9-10;6")
    assert instance.names == ["A", "B"]
    assert "no account of time windows or demands: column 5 (Zeitfenster), column 6 (demand)" in instance.notes[0]


def test_explicit_with_three_coordinates():
    head = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nNODE_COORD_TYPE: THREED_COORDS\n"
    instance = parse(head + "NODE_COORD_SECTION\n1 0 1 2\n2 3 4 5\nEDGE_WEIGHT_SECTION\n7")
    assert (instance.matrix[0, 1], instance.positions.tolist()) == (7, [[0, 1], [3, 4]])


@pytest.mark.parametrize("marks", [(1e99, np.inf), (1e99, 1e30), (1e15, 9e14, np.inf), (999_999_999, np.inf), (1e99,)])
def test_real_legs_keep_their_precision_beside_numbers_for_no_road(marks):
    matrix = np.random.default_rng(0).uniform(1, 100, (100, 100)) * (1 - np.eye(100))
    matrix[0, 5 : 5 + len(marks)] = marks
    instance, cities = load(matrix), np.arange(100)
    graph = graph_of(instance)
    assert graph.length(graph.d[0][cities, np.roll(cities, -1)].sum()) == pytest.approx(instance.length(cities))
    assert graph.length(graph.d[0][0, 5]) == instance.matrix[0, 5] >= marks[0]


def stray_cell(row, column):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number in range(1500):
            sheet.write_row(number, 0, [number, number % 7])
        sheet.write(row, column, "oops")
    return file.getvalue()


ODS_ROW = '<table:table-row table:number-rows-repeated="{}"><table:table-cell table:number-columns-repeated="900"/>{}'
ODS = ODS_ROW.format(9000, "") + ODS_ROW.format(1, '<table:table-cell office:value-type="float"/>')


@pytest.mark.parametrize(
    ("make", "limits", "cause"),
    [
        (lambda: stray_cell(2, 16_383), LOCAL, "stray cells in row 1,500 or column 16,384"),
        (lambda: stray_cell(199_000, 25), LOCAL, "stray cells in row 199,001"),
        (lambda: zipped("content.xml", ODS), LOCAL, "stray cells in row 9,001 or column 901"),
        (lambda: b"from,to,km\n" + b"".join(b"N%d,N%d,7\n" % (n, n + 1) for n in range(4999)), HOSTED, "2,000 cities"),
        (
            lambda: b"name,x,y" + b",c" * 1197 + b"\n" + (b"A,1,2" + b",1" * 1197 + b"\n") * 2000,
            HOSTED,
            "1,200 columns",
        ),
        (lambda: b"DIMENSION: 4000\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_SECTION\n1", HOSTED, "2,000 cities"),
        (lambda: gzip.compress(b"1,2\n" * 10**7, 1), HOSTED, "Unpacked.*5 MB"),
    ],
)
def test_caps_are_known_before_memory_is_taken(make, limits, cause):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            read(data, "big", limits=limits)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()
