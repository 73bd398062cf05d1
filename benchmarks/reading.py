"""How fast files are read, refused and written back as routes: `python benchmarks/reading.py`."""

import io
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import xlsxwriter

from tspdash.errors import InputError
from tspdash.inputs import load, read
from tspdash.outputs.routes import ROUTE_FORMATS, route_file


def timed(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def places(n):
    return np.random.default_rng(0).uniform((1, 1), (60, 170), (n, 2)).round(6).tolist()


def text(header, row):
    return lambda n: (
        header.format(n=n) + "\n" + "".join(row(i + 1, *at) + "\n" for i, at in enumerate(places(n)))
    ).encode()


def dms(degrees):
    return f"{int(degrees)}°{int(degrees * 60 % 60)}′{degrees * 3600 % 60:.1f}″"


def excel(n):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "lat", "lon"])
        for row, place in enumerate(places(n), 1):
            sheet.write_row(row, 0, [f"Stop {row}", *place])
    return file.getvalue()


def legs(rows):
    n = round(rows**0.5)
    return ("from,to,km\n" + "".join(f"c{a},c{b},{a + 2 * b}\n" for a in range(n) for b in range(n))).encode()


def matrix(n, lower=False):
    cells = [str(distance) for distance in np.random.default_rng(0).integers(1, 9999, n)]
    return "".join(",".join([*cells[:a], "0", *([] if lower else cells[a + 1 :])]) + "\n" for a in range(n)).encode()


KINDS = {
    "CSV": text("name,lat,lon", lambda i, a, b: f"Stop {i},{a},{b}"),
    "quoted CSV": text("name,lat,lon", lambda i, a, b: f'"Stop, {i}","{a}","{b}"'),
    "decimal commas": text("Ort;Breite;Länge", lambda i, a, b: f"Köln {i};{a};{b}".replace(".", ",")),
    "spaces, no header": text("{n}", lambda i, a, b: f"{i} {a} {b}"),
    "lat, lon in a cell": text("name,coordinates", lambda i, a, b: f'Stop {i},"{a}, {b}"'),
    "WKT": text("name,WKT", lambda i, a, b: f"Stop {i},POINT ({b} {a})"),
    "hemisphere letters": text("name,lat,lon", lambda i, a, b: f"Stop {i},{a} N,{b} W"),
    "degrees, minutes": text("name,lat,lon", lambda i, a, b: f"Stop {i},{dms(a)}N,{dms(b)}E"),
    "TSPLIB": text("EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION", lambda i, a, b: f"{i} {a} {b}"),
    "from/to list": legs,
    "Excel": excel,
}
OVER_LIMIT = {
    "200,001 rows": lambda: KINDS["CSV"](200_001),
    "180 MB of rows": lambda: b"x,y\n" + b"1234.5678,123.456\n" * 10**7,
    "250,000 rows in Excel": lambda: excel(250_000),
    "5,001 x 5,001": lambda: matrix(5_001),
    "triangle of 6,000": lambda: matrix(6_000, lower=True),
    "201 MB": lambda: bytes(201 * 10**6),
}


def refuse(data):
    with suppress(InputError):
        read(data, "big")
        raise AssertionError("it was read")


def main():
    read(KINDS["CSV"](5), "imports")
    print(f"{'CPU seconds to read':24}{'10,000':>9}{'100,000':>9}  target for 100,000 rows: under 1 s")
    for kind, make in KINDS.items():
        print(f"{kind:24}" + "".join(f"{timed(read, make(n), kind):9.2f}" for n in (10_000, 100_000)), flush=True)
    frames = [pd.DataFrame(places(n), columns=["lat", "lon"]) for n in (10_000, 100_000)]
    print(f"{'DataFrame':24}" + "".join(f"{timed(load, frame):9.2f}" for frame in frames))
    print("\nA full matrix, as CSV and as an array")
    for n in (500, 2_000, 5_000):
        array = np.random.default_rng(0).random((n, n)) * (1 - np.eye(n))
        print(f"{n:<24,}{timed(read, matrix(n), 'matrix'):9.2f}{timed(load, array):9.2f}", flush=True)
    print("\nCPU seconds to refuse; target: under 1 s")
    for kind, make in OVER_LIMIT.items():
        print(f"{kind:24}{timed(refuse, make()):9.2f}", flush=True)
    print(f"\n{'CPU seconds to write':24}{'2,000':>9}{'20,000':>9}")
    routes = [(read(KINDS["CSV"](n), "stops"), np.arange(n)) for n in (2_000, 20_000)]
    for suffix in ROUTE_FORMATS:
        print(f"{suffix:24}" + "".join(f"{timed(route_file, *route, suffix):9.2f}" for route in routes))


if __name__ == "__main__":
    main()
