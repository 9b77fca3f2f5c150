"""A table of every photo's light, for a spreadsheet."""

from collections.abc import Iterable

from wbapp.shoot.batch import Outcome
from wbapp.tables import csv_bytes

_HEADER = "file r g b temperature tint uncertainty review verdict output error".split()


def report_row(outcome: Outcome) -> list[object]:
    found: list[object] = [""] * 8
    if reading := outcome.reading:
        edit, estimate = outcome.edit, reading.estimate
        light = edit.applied(reading.before, reading.camera) if edit else estimate.light
        kelvin, tint = reading.temperature(light)
        review = "yes" if reading.doubt >= 1 else "no"
        found = [
            *light,
            round(kelvin),
            round(tint, 1),
            estimate.uncertainty,
            review,
            reading.verdict,
        ]
    return [str(outcome.path), *found, str(outcome.output or ""), outcome.error]


def report_bytes(rows: Iterable[list[object]]) -> bytes:
    return csv_bytes(_HEADER, rows)
