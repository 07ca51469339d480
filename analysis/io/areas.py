"""A table of catchment areas."""

import csv
import io
from collections.abc import Hashable
from pathlib import Path

import pyarrow as pa

from analysis.errors import InputError
from analysis.io import columns
from analysis.io.files import naming
from analysis.io.numbers import NotANumberError, NumberReader
from analysis.io.options import Reading
from analysis.io.sheets import open_text


def read_area(path: Path, reading: Reading) -> dict[Hashable, float]:
    """Return km² by gauge, from a CSV file with a column of ids and one named area."""
    with naming(path):
        if not path.is_file():
            raise InputError("--area is a number of km² or a CSV file, and there is no such file")
        with open_text(path) as file:
            text = file.read()
        for delimiter in ";\t,":
            table = csv.reader(io.StringIO(text.lstrip("\ufeff")), delimiter=delimiter)
            rows = [row for row in table if sum(bool(cell.strip()) for cell in row) > 1]
            for number, names in enumerate(rows[:20]):
                if areas := [k for k, name in enumerate(names) if "area" in name.lower()]:
                    numbers = NumberReader(reading.decimal, reading.missing_words, delimiter)
                    return _by_gauge(names, rows[number + 1 :], areas, numbers, reading)
        raise InputError("--area needs a header such as gauge,area")


def _by_gauge(
    names: list[str],
    rows: list[list[str]],
    areas: list[int],
    numbers: NumberReader,
    reading: Reading,
) -> dict[Hashable, float]:
    if len(areas) > 1:
        raise InputError(
            f"several columns hold an area ({', '.join(names[k] for k in areas)}): keep one"
        )
    if any(len(row) <= areas[0] or any(row[len(names) :]) for row in rows):
        raise InputError("some rows do not have the header's number of cells")
    named = [k for k, name in enumerate(names) if columns.is_named(name, "gauge")]
    chosen = columns.find(names, reading.gauge_column)
    ids = chosen if chosen is not None else named[0] if named else int(areas[0] == 0)
    try:
        values = numbers.read(pa.array([row[areas[0]] for row in rows], pa.string()))
    except NotANumberError as error:
        raise InputError(f"the area {error.text!r} is not a number of km²") from None
    by_gauge: dict[Hashable, float] = {}
    for row, area in zip(rows, values.tolist(), strict=True):
        if area == area and by_gauge.setdefault(row[ids].strip(), area) != area:
            raise InputError(f"gauge {row[ids]} has two areas")
    return by_gauge
