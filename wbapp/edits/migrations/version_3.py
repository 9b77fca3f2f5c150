"""Edits in version 3 of the format, which named photos by file and ordered rivals by clocks.

Its journals and database held small pictures of fixed photos, and paths. Neither is carried over.
"""

import base64
import hashlib
import json
import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.edits.choices import BALANCE_FIELDS, is_decided_here, with_choices
from wbapp.edits.codec import DAMAGE, KINDS, decision_of, decode, encode, value_of
from wbapp.edits.fallback import Fallback, SeenFile, Sighting, damaged, fallback_path
from wbapp.edits.migrations.version_2 import former_time
from wbapp.edits.notes import (
    CATALOGUED,
    CHOSEN,
    HANDED,
    OVERRULED,
    OVERRULES_UNTIL,
    Told,
    editor_of,
    note,
)
from wbapp.edits.records import (
    ELSEWHERE,
    FORMAT_VERSION,
    NAME,
    OBSERVATION,
    Fields,
    Location,
    Record,
    Records,
    last_time,
    record_in,
    spelt,
)
from wbapp.errors import StoreError
from wbapp.estimators.estimate import Estimate
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.features import NOWHERE, Observation, as_point, features_of

_OF_THE_APPS_OWN = "begun", "stand_in", "led_from"
_CHOSEN, _HANDED = "chosen_in_", "handed_to_"
_PALETTE_STEP, _UNUSABLE = 0.02, -128


class Line(NamedTuple):
    name: str
    picture: str
    field: str
    record: Record


def copy_named(name: str) -> str:
    return hashlib.sha256(ascii(spelt(name)).encode()).hexdigest()[:8]


def lines_in(stored: dict[str, Any]) -> list[Line]:
    """Raises one of DAMAGE for a line that the app would not have written."""
    field, record = stored["field"], record_in(stored, (each for _, each in stored["photos"]))
    lines = [Line(name, picture, field, record) for name, picture in stored["photos"]]
    for line in (each for each in lines if each.picture):
        encode(NAME, line.name)
    if field not in _OF_THE_APPS_OWN:
        _as_version_4(field, record)
    return lines


def _as_version_4(field: str, record: Record) -> Fields:
    """Lightroom's catalogue counted as an editor of its own."""
    value, editor = (
        json.loads(record.value),
        field.rpartition("_")[2].replace("catalogue", "lightroom"),
    )
    if field.startswith(_CHOSEN):
        field = note(CHOSEN, editor)
    elif field.startswith(_HANDED):
        field, value = note(HANDED, editor, value["numbers"]), value["exposure"]
    elif field == "catalogued":
        field, value = note(CATALOGUED, "lightroom"), Told(value, None)._asdict()
    fix = value.get("fix", value) if isinstance(value, dict) else None
    if fix and fix.get("origin") == "catalogue":
        fix["origin"] = "lightroom"
    decode(field, text := json.dumps(value))
    return {field: record._replace(value=text)}


def converted(folder: str, lines: Iterable[Line]) -> Records:
    by_photo: dict[Location, list[Line]] = defaultdict(list)
    for line in sorted(set(lines), key=lambda each: each.record):
        if line.picture:
            by_photo[Location(folder, line.picture, copy_named(line.name))].append(line)
    # Without version 1.2's own file, the first thing that 1.3 wrote marks the upgrade.
    later = (
        x.record.time for own in by_photo.values() for x in own if not x.field.startswith(_CHOSEN)
    )
    upgrade = former_time() or min(filter(None, later), default=2**62)
    return {location: _fields_of(own, upgrade) for location, own in by_photo.items()}


def _fields_of(lines: list[Line], upgrade: int) -> Fields:
    held: Fields = {}
    choices: list[tuple[str, Record]] = []
    for line in (each for each in lines if each.field not in _OF_THE_APPS_OWN):
        ((field, record),) = _as_version_4(line.field, line.record).items()
        held[field] = record
        choices += [(field, record)] if field.startswith(CHOSEN) else []
    last = lines[-1].record
    decided = last_time({field: held[field] for field in BALANCE_FIELDS if field in held})
    notes: dict[str, object] = {NAME: spelt(lines[-1].name)}
    if not decided and is_decided_here(decision_of(held)):  # Migrated edits were dated 0.
        notes[OVERRULES_UNTIL] = decided = upgrade
    for field, record in choices:
        handed = (held[x].time for x in held if x.startswith(field.replace(CHOSEN, HANDED)))
        is_replaced = any(decided < each < held[field].time for each in handed)
        if (chosen := decode(field, record.value)) and record.time <= decided and not is_replaced:
            notes[note(OVERRULED, editor_of(field), chosen.numbers)] = True
    held |= {field: last._replace(value=encode(field, value)) for field, value in notes.items()}
    stand_ins = [line.record for line in lines if line.field == "stand_in"]
    with suppress(*DAMAGE):  # It is made anew if the photo is still there.
        if stand_ins and (decision := with_choices(held)).leads and decision.fix:
            observation = _observation(json.loads(stand_ins[-1].value), decision.fix.light)
            held[OBSERVATION] = last._replace(value=encode(OBSERVATION, observation))
    return held


def _observation(stand_in: dict[str, Any], chosen: tuple[float, ...]) -> Observation:
    kind = KINDS[stand_in["kind"]]
    camera = Camera(
        np.array(stand_in["daylight"], float), np.array(stand_in["matrix"], float), kind
    )
    estimate = Estimate(kind(stand_in["together"]), stand_in["uncertainty"], note=stand_in["note"])
    analysis = Analysis(
        Facts((1, 1), **stand_in["facts"]), camera, kind(stand_in["before"]), estimate
    )
    features = features_of(analysis)
    light = light_to_chromaticity(kind(chosen), camera)
    if stand_in["palette"]:
        cells = np.frombuffer(
            zlib.decompress(base64.b64decode(stand_in["palette"])), np.int8
        ).reshape(-1, 3)
        if len(usable := cells[cells[:, 0] != _UNUSABLE, :2]):
            features = features._replace(mean_colour=as_point(usable.mean(0) * _PALETTE_STEP))
    # A JPEG that its camera made from this RAW lies exactly its as-shot light away.
    pair = (
        (*as_point(-light_to_chromaticity(analysis.before, camera)), 1.0)
        if camera.is_sensor
        else ()
    )
    gap = NOWHERE if camera.is_sensor else as_point(light - analysis.chromaticity)
    return Observation(
        features._replace(is_classified=camera.is_sensor), as_point(light), gap, (), pair
    )


def linked_folders(folder: str, lines: Iterable[Line]) -> list[str]:
    """Return the folders whose fixes this one's photos followed."""
    links = max((line.record for line in lines if line.field == "led_from"), default=None)
    with suppress(*DAMAGE):
        return (
            [os.path.realpath(os.path.join(folder, x)) for x in json.loads(links.value)]
            if links
            else []
        )
    return []


def copies_of_fixes(folder: str, theirs: Records) -> Records:
    copies = {}
    for location, held in sorted(theirs.items(), key=lambda each: last_time(each[1])):
        decision = with_choices(held)
        if location.copy != ELSEWHERE and decision.leads and value_of(held, OBSERVATION):
            values = decision.for_another_folder() | {OBSERVATION: value_of(held, OBSERVATION)}
            copies[Location(folder, location.picture, ELSEWHERE)] = {
                field: held[OBSERVATION]._replace(value=encode(field, value))
                for field, value in values.items()
            }
    return copies


@contextmanager
def upgraded_fallback(*, to_write: bool = False) -> Iterator[Fallback]:
    """Open the user's database in today's version. Raises StoreError."""
    with Fallback.open(to_write=to_write) as fallback, closing(sqlite3.connect(":memory:")) as copy:
        if fallback.version < FORMAT_VERSION:
            try:
                _upgrade(fallback)
            except sqlite3.OperationalError as error:
                if to_write or "locked" in str(error):
                    raise
                fallback.database.backup(copy)  # The disk is full, and it can still be read.
                _upgrade(fallback := Fallback(copy))
        yield fallback


def _upgrade(fallback: Fallback) -> None:
    """That version merged its database into every journal, so each record waits for one."""
    database = fallback.database
    with fallback.writing():
        if fallback.version == FORMAT_VERSION:  # Another window has done it meanwhile.
            return
        files = {}
        for folder, name, picture, *seen, since, has_left in database.execute(
            "SELECT * FROM sightings"
        ).fetchall():
            location = Location(os.fsdecode(folder), picture, copy_named(os.fsdecode(name)))
            files[location] = SeenFile(
                location, os.fsdecode(name), Sighting(*seen), since, bool(has_left)
            )
        for (folder,) in database.execute("SELECT DISTINCT folder FROM records").fetchall():
            rows = database.execute("SELECT * FROM records WHERE folder = ?", (folder,))
            lines = [Line(os.fsdecode(x[1]), x[2], x[5], Record(x[3], x[4], x[6])) for x in rows]
            try:
                records = converted(os.fsdecode(folder), lines)
            except DAMAGE as error:
                raise StoreError(damaged(fallback_path())) from error
            for location, held in records.items():
                file = files.setdefault(location, SeenFile(location, value_of(held, NAME)))
                file.unjournalled = {} if file.has_left else held
                file.remember(held)
        fallback.make_tables()
        fallback.put(files.values())
        for table in ("records", "sightings", "stranded"):
            database.execute(f"DROP TABLE IF EXISTS {table}")
    with suppress(sqlite3.OperationalError):  # What was dropped is zeros already.
        database.execute("VACUUM")
