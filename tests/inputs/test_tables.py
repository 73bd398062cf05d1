"""Tables of cities, as people save and type them."""

import numpy as np
import pytest

from tspdash.errors import InputError
from tspdash.inputs import Question, ReadOptions, read

PLACES = [("New York", 40.713, -74.006), ("Lima", -12.046, -77.043), ("Köln", 50.938, 6.96), ("Perth", -31.95, 115.86)]
POINTS = [("Old Mill", 12.5, 40.25), ("B", -3.75, 8.0), ("C", 1500.5, 22.125), ("D", 7.0, -1234.5)]


def parse(text, **options):
    return read(text.encode(), "cities.csv", ReadOptions(**options))


def table(top, row, bottom="", cities=PLACES):
    def fields(number, name, a, b):
        commas = {"ac": str(a).replace(".", ","), "bc": str(b).replace(".", ",")}
        sides = {"ns": "NS"[a < 0], "ew": "EW"[b < 0], "A": abs(a), "B": abs(b)}
        return {"i": number, "n": name, "a": a, "b": b, "r": (number * 7919) % 1000, **commas, **sides}

    lines = [row.format(**fields(number, *city)) for number, city in enumerate(cities, 1)]
    return "\n".join([*filter(None, [top]), *lines, bottom])


HEADERS = """name,LATITUDE,LONGITUDE | Stop Name,stop_lat,stop_lon | place,decimalLatitude,decimalLongitude
| name,Lat (°N),Long (°E) | name,Lat.,Lng. | name,Y (lat),X (lon) | name,lattitude,longtitude | Ort,Breite,Länge
| Ort,geogr. Breite,geogr. Laenge | Ville,Latitude (deg),Longitude (deg) | Città,Latitudine,Longitudine
| Plaats,Breedtegraad,Lengtegraad | Město,Zeměpisná šířka,Zeměpisná délka | Şehir,Enlem,Boylam | Місто,Широта,Довгота
| 都市名,緯度,経度 | 도시,위도,경도 | 名称,纬度坐标,经度坐标 | Tên,Vĩ độ,Kinh độ | المدينة,خط العرض,خط الطول
| Πόλη,Γεωγραφικό πλάτος,Γεωγραφικό μήκος | name,geo.lat,geo.lng | name,GPSLatitude,GPSLongitude | name,lat1,lon1
| Nazwa,Szerokość geograficzna,Długość geograficzna | # name,lat,lon | #name,lat,lon | name,ｌａｔ,ｌｏｎ"""


@pytest.mark.parametrize(
    "form",
    [
        *((header.strip(), "{n},{a},{b}") for header in HEADERS.split("|")),
        ("lon,lat,name", "{b},{a},{n}"),
        ("sep=;\nname;lat;lon", "{n};{ac};{bc}"),
        ("\ufeffname|lat|lon", "{n}|{a}|{b}"),
        ("| name | lat | lon |\n|---|---:|---:|", "| {n} | {a} | {b} |"),
        ("name lat lon", "{n} {a} {b}"),
        ("City Name  Latitude  Longitude  Pop", "{n} {a} {b} {r}"),
        ("name,lat,lon\n,degrees_north,degrees_east", "{n},{a},{b}"),
        ("name,geom", "{n},MULTIPOINT (({b} {a}))"),
        ("name lat lon", '"{n}" {ac} {bc}'),
        ("id   name       lat      lon    pop", "{i:<4} {n:<10} {a:8} {b:8} {r}"),
        ("name\tlat\tlon", "{n}\t\t{a}\t{b}"),
        ('"name" , "lat" , "lon"', '"{n}" , "{a}" , "{b}"'),
        ("name,lat,lon", '{n},"{ac}","{bc}"'),
        ("name,lat,lon,", "{n},{a},{b},,,"),
        (",,,\n,name,lat,lon", ",{n},{a},{b}"),
        (",name,lat,lon", "{i},{n},{a},{b}"),
        ('"name","lat","lon"', '"{i}","{n}",{a},{b}'),
        ("lat lon", '"{n}" {a} {b}'),
        ("name,tags,lat,lon", "{n},a;1;2,{a},{b}"),
        ("name;address;lat;lon", "{n};Main St 1, 2, 3;{ac};{bc}"),
        ("name,note,lat,lon", '{n},"two\nlines, 1,2",{a},{b}'),
        ("id,long name,postcode,population,elevation,lat,long", "{i},{n},0{r},{r}000,{r}.5,{a},{b}"),
        ("name,x,y,lat,lon", "{n},{r},{i},{a},{b}"),
        ("name,Länge,latitude,longitude", "{n},{r},{a},{b}"),
        ("from,name,to,lat,lon", "08:00,{n},17:00,{a},{b}"),
        ("country,name,lat,lon", "XX,{n},{a},{b}"),
        ("Round 7,2026,3\nLatitude and longitude of our stops\n\nname,lat,lon", "{n},{a},{b}"),
        ("# lat, lon are WGS 84\n# 2026-01-02\nname,lat,lon", "{n},{a},{b}\n# checked, 1, 2"),
        ("name,lat,lon\n,deg,deg", "{n},{a},{b}"),
        ("4\nname,lat,lon", "{n},{a},{b}\n"),
        ("name,lat,lon,demand", "{n},{a},{b},{r}", "Total,,,2190"),
        ("name,lat,lon", "{n},{a},{b}", "Total,47.655,-28.229"),
        ("name,lat,lon", "{n},{a},{b}", "\nPrepared by the depot"),
        ("name,lat,lon", "{n},{a},{b}", "Source: our survey\n(4 rows)\n\x1a"),
        ("name,lat,lon", "{n},{a},{b}", "name,lat,lon"),
        ("name,lat,lon", "{n},{a},{b}", "New York,40.713,-74.006"),
        ("name,lat,lon", "{n},{A}{ns},{B}{ew}"),
        ("name,lat,lon", "{n},{ns} {A},{ew} {B}"),
        ("name,lat,lon", "{n},{A}° {ns},{B}° {ew}"),
        ("name,lat,lon", "{n},{a}°,{b}°"),
        ("name,lat,NS,lon,EW", "{n},{A},{ns},{B},{ew}"),
        ("name,NS,lat,EW,lon", "{n},{ns},{A},{ew},{B}"),
        ("name,lat,lon,NS,EW", "{n},{A},{B},{ns},{ew}"),
        ("", "{n},{A},{ns},{B},{ew}"),
        ("name,lat,lon,paid", "{n},{a},{b},S"),
        ("name,lat,lon", "{n},{a},{b}", "Min,-31.95,-77.043\nMax,50.938,115.86\nCount,4,4"),
        ("name,lat,lon", "{n},'{a},\xa0{b:+}"),
        ("", "{n},{B}{ew},{A}{ns}"),
        ("name,x,y", "{n},{B}{ew},{A}{ns}"),
        ("name,location", '{n},"({a}, {b})"'),
        ("name,GPS", "{n},{a} {b}"),
        ("name;Koordinaten", "{n};{ac}, {bc}"),
        ("name;Koordinaten", "{n};{a},{b}"),
        ('name,"lng,lat"', '{n},"{b},{a}"'),
        ("id,name,demand,LatLng", '{i},{n},{r},"{a},{b}"'),
        ("name\tcoordinates", "{n}\t{A}°{ns} {B}°{ew}"),
        ("", '{n},"{a}, {b}"'),
        ("name,geometry", "{n},SRID=4326;POINT({b} {a})"),
        ("", "{n}\tPOINT Z ({b} {a} 12)"),
        ('"name,lat,lon"', '"""{n}"",{a},{b}"'),
    ],
    ids=repr,
)
def test_places(form):
    instance = parse(table(*form))
    assert (instance.metric, instance.names) == ("haversine", [name for name, *_ in PLACES])
    assert instance.coords.tolist() == [[lon, lat] for _, lat, lon in PLACES]


@pytest.mark.parametrize(
    "form",
    [
        ("", "{a} {b}"),
        ("", "{ac} {bc}"),
        ("", "{ac};{bc}"),
        ("", "{a}, {b}"),
        ("", "({a}, {b})"),
        ("", "  {a:e}\t {b:e}"),
        ("", "{n} {a} {b}"),
        ("", "{a},{b},{n}"),
        ("", "{i}: {a} {b}"),
        ("", "{i} {a} {b} {r}"),
        ("", "{r},{a},{b}"),
        ("", "{i},{n},{a},{b}"),
        ("", "{a} {b}", "EOF"),
        ("", "{a} {b}", "\x1a"),
        ("```csv", "{a},{b}", "```"),
        ("# x y", "{a} {b}"),
        ("", "{i} {a} {b};"),
        ("cities = [", "    ('{n}', {a}, {b}),", "]"),
        ("", "[{a}, {b}],"),
        ("CUST NO.  XCOORD.  YCOORD.  READY TIME", "{i} {a} {b} {r}"),
        ("Mid X  Mid Y  dia  depth", "{a} {b} {r} {i}"),
        ("id  x (mm)  y (mm)  dia", "{i} {a} {b} {r}"),
        ("% 4 cities in 2 dimensions\n4", "{i} {a} {b}"),
        ("My 4 cities\n4,,", "{n},{a},{b}"),
        ("n = 4", "{a} {b}"),
        (",0,1", "{i},{a},{b}"),
        ("V1,V2", "{a},{b}"),
        ("Y,X", "{b},{a}"),
        ("hole,X (mm),Y (mm),dia", "{i},{a},{b},0.8"),
        ("Designator,Mid X,Mid Y,Rotation", "{n},{a}mm,{b}mm,90"),
        ("Ref PosX PosY", "R{i} {a} {b}"),
        ("x_size,x,y,z", "{r},{a},{b},{r}"),
        ("CUST NO.,XCOORD.,YCOORD.,DEMAND", "{i},{a},{b},{r}"),
        ("Punkt;Rechtswert;Hochwert", "{i};{ac};{bc}"),
        ("id,E,N", "{i},{a},{b}"),
        ("编号,X坐标,Y坐标", "{i},{a},{b}"),
        ("name,x,y", '{n},"{a:,}","{b:,}"'),
        ("name,x,y,lat,lon", "{n},{a},{b},,"),
        ('name,"x,y"', '{n},"{a}, {b}"'),
    ],
    ids=repr,
)
def test_points(form):
    instance = parse(table(*form, cities=POINTS))
    assert (instance.metric, instance.coords.tolist()) == ("euclidean", [[x, y] for _, x, y in POINTS])


@pytest.mark.parametrize(
    "text",
    [
        "48°08'15\"S",
        "S 48° 8′ 15″",
        "48 08 15 S",
        "-48:08:15",
        "48-08-15.0S",
        "48 deg 8 min 15 sec S",
        "48°8.25'S",
        "48d8m15s S",
        "48º08’15’’s",
        "48°8′15″ ю. ш.",
        "南纬48度8分15秒",
        "−48,1375",
        "48.1375 South",
    ],
)
def test_angles(text):
    assert parse(f"lat\tlon\n{text}\t1\n2\t3").coords[0, 1] == pytest.approx(-48.1375)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("x;y\n1.234,5;2\n1.000;4", [1234.5, 1000]),
        ("x;y\n1 234,5;2\n3;4", [1234.5, 3]),
        ("x;y\n1'234.5;2\n3;4", [1234.5, 3]),
        ("x;y\n1,234;2\n3;4", [1.234, 3]),
        ('x,y\n"1,234",2\n3,4', [1234, 3]),
        ("x,y\n1.234,2\n3,4", [1.234, 3]),
        ("x\ty\n1,234,567\t2\n3,000\t4", [1234567, 3000]),
        ("x;y\n1,5;2.5\n3;4", [1.5, 3]),
        ("x y\n1.5 2.5\n3.5 4.5\n7 9", [1.5, 3.5, 7]),
        ("0,0\n0,1\n1,0", [0, 0, 1]),
        ("0 0 0\n1 0 5\n2 3 0\n3 3 5", [0, 0, 3, 3]),
        ("1 5 7\n2 9 4\n3 6 1", [5, 9, 6]),
        ("x,y\n1,1\n2,2\n1,1\n3,3", [1, 2, 1, 3]),
        ("name,x,y\n#1,1,1\n#2,2,2\nTotal,9,9", [1, 2, 9]),
        ("name,x,y\nX,1,1\nY,2,2\nZ,9,9", [1, 2, 9]),
        ("lat,lon\n1,10\n2,190\n3,350", [10, -170, -10]),
        ("lat,Longitude (°W)\n1,10\n2,20", [-10, -20]),
        ("lat,Longitude (W/E)\n1,10\n2,20", [10, 20]),
        ("lat,Longitude (west is negative)\n1,10\n2,20", [10, 20]),
        ("lat,dir,lon,dir\n1,North,10,West\n2,South,20,East", [-10, 20]),
        ("Latitude,Min,Longitude,Min\n1,0,10,30\n2,0,-0,7.5", [10.5, -0.125]),
        ("Latitude,,,Longitude,,\ndeg,min,sec,deg,min,sec\n1,0,0,10,30,0\n2,0,0,20,7,30", [10.5, 20.125]),
        ("LatD,LatM,LatS,NS,LonD,LonM,LonS,EW\n1,0,0,N,10,30,0,W\n2,0,0,S,20,7,30,E", [-10.5, 20.125]),
        (f"lat (rad),lon (rad)\n1,{np.pi / 2}\n0,0", [90, 0]),
        ("lat,lon,minutes\n1.5,10,30\n2.5,20,15", [10, 20]),
        ("name,x,y\nAnn,1,5\nBob,2,2\nMax,2,3", [1, 2, 2]),
        ("Breite;Länge\n1 N;10,5 O\n2 N;20,5 O", [10.5, 20.5]),
        ("latitud;longitud\n1 N;10,5 O\n2 N;20,5 O", [-10.5, -20.5]),
        ("Coordinates\n48.1, 11.5\n50.9, 6.9", [11.5, 6.9]),
        ("wkt\nPOINT (500000.5 4000000)\nPOINT (500100 4000100)", [500000.5, 500100]),
    ],
)
def test_first_coordinates(text, x):
    assert parse(text).coords[:, 0].tolist() == x


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Found 0 cities"),
        ("name,lat,lon\n", "Found 0 cities"),
        ("name,lat,lon\nA,1,2\nB,,3\nC,4,5", r"Row 3, column 2 \(lat\): the cell is empty"),
        ("name,lat,lon\nA,1,2\nB,3,4\nC,,", "Row 4, column 2"),
        ("name,lat,lon\nA,1,2\nB,3,4\nRio de Janeiro", "Row 4, column 2"),
        ("name,lat,lon\nA,1,2\nB,3,4\n\nC,,", "Row 5, column 2"),
        ("name,lat,lon\nA,n/a,n/a\nB,3,4\nC,5,6", "Row 2, column 2"),
        ("name,lat,lon\n#1 Shop,x,2\nB,3,4\nC,5,6", "Row 2, column 2"),
        ('name,lat,lon\n"A\nB",1,2\n\nC,3,400\nD,1,1', r"Row 5, column 3 \(lon\): longitude 400"),
        ("x,y\n1,2\ninf,3\n4,5", "Row 3, column 1.*'inf'"),
        ("x,y\n1,2\n1e999,3\n4,5", "Row 3, column 1"),
        ("x,y\n1,2\n3,4\n-1,", "Row 4, column 2"),
        ("#DIV/0!,2\n3,4\n5,6", "Row 1, column 1"),
        ("A,1.5,2x\nB,3,4\nC,5,6", "Row 1, column 3"),
        ("1.5\n3 4\n5 6\n7 8", "Row 1, column 2"),
        ("1 2\n3 4 9\n5 6\n7 9", "Row 2 has 3 cells"),
        ("5\n1.5 2\n3 4\n5 6", "announces 5 cities, but 3 follow"),
        ("name,lat,lon\nA,48,1,11,5\nB,50,9,6,9", "Row 2 has 5 cells"),
        ("x,y\n1,5,2\n3,4,7", "Row 2 has 3 cells"),
        ("name,x,y\nA,1,2\nUnit 5,7,3,4\nC,5,6", "Row 3 has 4 cells"),
        ('name,x,y\n"A,1,2\nB,3,4\n"C",5,6\nD,7,8', "Row 2 has a quotation mark"),
        ("lat,lon\n10°70'N,5°E\n1°N,2°E\n2°N,1°E", "Row 2, column 1"),
        ("Drill Size  x  y  depth\n1 2 3 4\n5 6 7 9\n2 4 8 8", "more words than"),
        ("lat,min,lon,min\n1,0,10,30\n,5,11,30\n2,0,12,15", "Row 3, column 1"),
        ("lat,lon\n10°E,5°N\n1°E,2°N", "swapped"),
        ("name,x,y\nA,500 m,2 km\nB,1 km,3 km", "Row 2, column 2.*500 m"),
        ("name,lat\nA,1.5\nB,2.5", "No coordinates"),
        ("id,lat\n1,1.5\n2,2.5", "No coordinates"),
        ("city,population,area\nA,100,2.5\nB,300,7.5", "No coordinates"),
        ("Depot,5,6\nname,x,y\nA,1,2\nB,3,4", "Row 1 looks like a city"),
        ("A,,\nB,3,4\nC,5,6\nD,7,9", "Row 1, column 2"),
        ("A,#N/A,#N/A\nB,3,4\nC,5,6\nD,7,9", "Row 1, column 2"),
        ("Stop 1 40.7\nStop 2 41.5 7.5\nStop 3 42.5 8.5\nStop 4 4.5 9.5", "Row 1, column 4"),
        ("No,x,y,No,x,y\n1,2,3,3,8,9\n2,5,7,4,?,1", "Row 3, column 5"),
        *(
            (f"name,x,y\nA,1,2\nB,3,4\n{gap}{name},,", "column 2")
            for gap in ("", "\n")
            for name in ("Total Garage", "Page Street", "Depot: North", "#3 Shop", "Printed Matter", "Rio de Janeiro")
        ),
        ('{"type": "FeatureCollection"}', "JSON"),
    ],
)
def test_errors_name_the_place(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    ("text", "first_cities"),
    [
        ("x\ty\n1,234\t2\n3\t4", [[1234, 2], [1.234, 2]]),
        ("x;y\n1.234;2\n3;4", [[1.234, 2], [1234, 2]]),
        ('name,coordinates\nA,"[11.5, 48.1]"\nB,"[6.9, 50.9]"', [[48.1, 11.5], [11.5, 48.1]]),
        ("3 2\n1 5\n7 8\n4 4", [[1, 5], [3, 2]]),
        ("0,1\n2.5,3.5\n4.5,5.5", [[2.5, 3.5], [0, 1]]),
        ("pick_lat,pick_lon,drop_lat,drop_lon\n1,2,3,4\n5,6,7,8", [[2, 1], [4, 3]]),
        ("jina,latitudo,longitudo\nA,1.5,2.5\nB,3,4", [[1.5, 2.5], [2.5, 1.5], [1.5, 2.5]]),
        ('name,coordinates\nA,"139.7, 35.6"\nB,"135.5, 34.6"', [[139.7, 35.6]]),
        ("x,y\n?,1\n2,3\n4,5", [[2, 3]]),
    ],
)
def test_each_answer_to_a_question_gives_its_reading(text, first_cities):
    with pytest.raises(Question) as question:
        parse(text)
    assert [parse(text, **options).coords[0].tolist() for options in question.value.answers.values()] == first_cities


@pytest.mark.parametrize(
    ("options", "metric", "first"),
    [
        ({"columns": "b,a"}, "euclidean", [2, 1]),
        ({"columns": "lat=A,lon=3,name=1"}, "haversine", [2, 1]),
        ({"columns": {"x": "a", "y": 3, "z": "c"}}, "euclidean", [1, 2, 3]),
        ({"columns": ["a", "b"], "metric": "manhattan"}, "manhattan", [1, 2]),
        ({"columns": "x=a,y=b", "metric": "haversine"}, "haversine", [1, 2]),
    ],
)
def test_options(options, metric, first):
    instance = parse("n,a,b,c\nP,1,2,3\nQ,4,5,6", **options)
    assert (instance.metric, instance.coords[0].tolist(), instance.names) == (metric, first, ["P", "Q"])


@pytest.mark.parametrize(
    "options",
    [{"columns": "x=nope,y=1"}, {"columns": "lat=1"}, {"columns": "q=1,r=2"}, {"metric": "l7"}, {"encoding": "nope"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        parse("x,y\n1,2\n3,4", **options)


def test_skipped_rows_are_reported():
    instance = parse("name,x,y\nA,1,2\nB,,\nC,3,4\nD,x,1", skip_bad_rows=True)
    assert instance.names == instance.columns["name"] == ["A", "C"]
    assert "Skipped 2 bad rows: 3, 5" in instance.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    text = "Stadt;Breitengrad;Längengrad\nMünchen;48,1;11,5\nKöln;50,9;6,9\nDüsseldorf;51,2;6,7".replace("\n", newline)
    assert read(text.encode(encoding), "a").names == ["München", "Köln", "Düsseldorf"]


def test_a_named_encoding_is_obeyed():
    data = "name,x,y\nТверь,1,2\nУфа,3,4".encode("koi8-r")
    assert read(data, "a", ReadOptions(encoding="koi8-r")).names == ["Тверь", "Уфа"]
    with pytest.raises(InputError, match="not utf-8 text"):
        read(data, "a", ReadOptions(encoding="utf-8"))


def test_what_follows_the_first_rows_is_read_by_the_same_rules():
    points = np.random.default_rng(0).integers(1000, size=(20_000, 2))
    text = "name,x,y\n" + "".join(f"stop number {n},{x},{y}\n" for n, (x, y) in enumerate(points)) + "Zürich,1.5,2\n"
    instance = parse(text)
    assert (instance.coords[:-1] == points).all()
    assert instance.names[-1] == "Zürich"
    with pytest.raises(InputError, match="Row 20003, column 3"):
        parse(text + "bad,1,two")
