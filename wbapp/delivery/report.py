"""A table of every photo's light, for a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

from wbapp.delivery.job import Outcome
from wbapp.errors import describe
from wbapp.shoot.verdicts import verdict_on
from wbapp.system.tables import csv_bytes

_HEADER = "file r g b temperature tint uncertainty review verdict output error".split()


def _row(outcome: Outcome) -> list[object]:
    found: list[object] = [""] * 8
    if job := outcome.job:
        analysis, light = job.result.analysis, job.result.applied
        kelvin, tint = analysis.temperature(light)
        review = "yes" if job.result.needs_a_look else "no"
        uncertainty = analysis.estimate.uncertainty
        found = [*light, round(kelvin), round(tint, 1), uncertainty, review, verdict_on(job.result)]
    error = describe(outcome.error) if outcome.error else None
    return [str(outcome.path), *found, str(outcome.output or ""), error]


def report_bytes(outcomes: Iterable[Outcome]) -> bytes:
    return csv_bytes(_HEADER, map(_row, outcomes))


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(200).startswith(report_bytes([]).rstrip())
