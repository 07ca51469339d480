"""Holds what was read, in whatever order it came, and hands it back gauge by gauge.

Past a small size it lives in a temporary file, so memory does not grow with the input.
"""

import tempfile
import weakref
from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from analysis.compiled import Floats, Integers
from analysis.errors import InputError
from analysis.io.options import MOST_GAUGES, MOST_VALUES
from analysis.records.cleaning import Cleaning
from analysis.records.record import Gauges, Record, Timeline

_IN_MEMORY = 64 * 2**20  # bytes


@dataclass
class _Series:
    calendar: str
    unit: str | None
    origin: str
    # For each piece: where its times are, where its values are, and how many.
    pieces: "array[int]" = field(default_factory=lambda: array("q"))


class Spool:
    """Dated values by series ("observed" or a model) and gauge."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size = self._values = 0
        self.series: dict[str, dict[Hashable, _Series]] = {}
        self.unnamed: set[Hashable] = set()  # gauges known only by a file's or column's name

    def _write(self, values: Floats | Integers) -> int:
        start = self._file.seek(self._size)
        self._size += self._file.write(np.ascontiguousarray(values).view(np.uint8).ravel().data)
        return start

    def _read(self, starts: Sequence[int], counts: Sequence[int]) -> Floats:
        values = np.empty(sum(counts))
        target = values.view(np.uint8).data
        for start, count in zip(starts, counts, strict=True):
            self._file.seek(start)
            self._file.readinto(target[: 8 * count])
            target = target[8 * count :]
        return values

    def add(
        self,
        labels: Sequence[tuple[str, Hashable, str | None]],
        seconds: Integers,
        values: Floats,
        origin: str,
        *,
        edges: Integers | None = None,
        calendar: str = "standard",
    ) -> None:
        """Add pieces labelled (series, gauge, unit).

        Each is a row of `values` on the same `seconds`, or lies between two `edges` of both.
        """
        self._values += values.size
        if self._values > MOST_VALUES:
            raise InputError(f"one run takes {MOST_VALUES:,} values: split the gauges between runs")
        times, start = self._write(seconds), self._write(values)
        bounds = (np.arange(len(labels) + 1) * len(seconds) if edges is None else edges).tolist()
        for (series, gauge, unit), first, stop in zip(labels, bounds, bounds[1:], strict=False):
            gauges = self.series.setdefault(series, {})
            if (held := gauges.get(gauge)) is None:
                held = gauges[gauge] = _Series(calendar, unit, origin)
                if len(gauges) > MOST_GAUGES:
                    raise InputError(f"one run takes {MOST_GAUGES:,} gauges: check --gauge-column")
            elif (held.calendar, held.unit) != (calendar, unit):
                raise InputError(f"gauge {gauge} has another unit or calendar in {held.origin}")
            held.pieces.extend(
                (times + 8 * first * (edges is not None), start + 8 * first, stop - first)
            )

    def gauges(self, series: str, source: str, cleaning: Cleaning) -> Gauges:
        """Return one series' records."""

        @lru_cache(maxsize=1)
        def timeline(calendar: str, starts: tuple[int, ...], counts: tuple[int, ...]) -> Timeline:
            return Timeline(calendar, self._read(starts, counts).view(np.int64), cleaning)

        def load(held: _Series) -> Record:
            times, starts, counts = (tuple(held.pieces[k::3]) for k in range(3))
            return timeline(held.calendar, times, counts).record(
                self._read(starts, counts), held.unit
            )

        gauges = self.series[series]
        return Gauges(
            source, gauges, load, named=len(gauges) > 1 or not self.unnamed >= gauges.keys()
        )
