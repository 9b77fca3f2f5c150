"""How decisions are laid out in the edits database, in version 2, and the way there from 1."""

import base64
import json
import math
import os
import sqlite3
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from wbapp.colour.casts import Cast
from wbapp.colour.lights import CameraLight, Light
from wbapp.estimators.methods import METHODS
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.rendering.light_map import LightMap
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.decision import MIXED_MODES, Decision, Fix, Origin, Reach
from wbapp.resolving.look import Look

FORMAT_VERSION = 2
BY_CONTENT = "content "
"""Begins the key of an edit from version 1, which knew a file by its bytes."""

_TABLES = (
    # Copies of one photo may be edited apart, so the path is the lesser half of the key.
    """CREATE TABLE decisions (
        photo TEXT NOT NULL, path BLOB NOT NULL, taken REAL, decision TEXT NOT NULL,
        PRIMARY KEY (photo, path)
    )""",
    "CREATE INDEX by_path ON decisions (path)",
    # Version 1's strength and warmth for every unedited photo of a folder.
    "CREATE TABLE folders (folder BLOB PRIMARY KEY, decision TEXT NOT NULL)",
)
_KINDS: dict[str, type[Light]] = {kind.kind: kind for kind in (CameraLight, Cast)}
_RANGES = {
    "strength": (0, 1),
    "evenness": (0, 1),
    "warmth": (-1000, 1000),
    "exposure": (-10, 10),
    "smooth": (0, math.inf),
}


def encode(decision: Decision) -> str:
    """Return JSON of all that is not at its default."""
    stored: dict[str, Any] = {
        each.name: value
        for each in fields(decision)
        if (value := getattr(decision, each.name)) != each.default
    }
    if decision.mask:
        stored["mask"] = base64.b64encode(decision.mask).decode()
    if decision.look:
        stored["look"] = decision.look.as_dict()
    if fix := decision.fix:
        stored["fix"] = {
            "kind": fix.light.kind,
            "light": fix.light,
            "origin": fix.origin,
            "overrode": fix.overrode,
            "camera": fix.camera,
            "gamma": fix.gamma,
            "reach": fix.reach,
        }
        if mixture := fix.mixture:
            stored["fix"]["mixture"] = {
                "offsets": mixture.offsets,
                "shares": mixture.shares,
                "map": base64.b64encode(mixture.map.packed).decode(),
            }
    return json.dumps(stored, allow_nan=False)


def decode(text: str) -> Decision:
    stored = json.loads(text)
    if "mask" in stored:
        stored["mask"] = base64.b64decode(stored["mask"])
    if "look" in stored:
        stored["look"] = Look.from_dict(stored["look"])
    if fix := stored.get("fix"):
        kind = _KINDS[fix["kind"]]
        overrode = kind(fix["overrode"]) if fix["overrode"] else None
        light = kind(fix["light"])
        origin, reach = Origin(fix["origin"]), Reach(fix["reach"])
        mixture = _mixture(fix["mixture"]) if "mixture" in fix else None
        stored["fix"] = Fix(light, origin, overrode, fix["camera"], fix["gamma"], reach, mixture)
        if not all(0 < value < math.inf for value in (*light, fix["gamma"])):
            raise ValueError(text)
    decision = Decision(**stored)
    in_range = (low <= getattr(decision, name) <= high for name, (low, high) in _RANGES.items())
    if not all(in_range) or decision.method not in METHODS or decision.mixed not in MIXED_MODES:
        raise ValueError(text)
    return decision


def _mixture(stored: dict[str, Any]) -> Mixture:
    light_map, offsets = (
        LightMap(base64.b64decode(stored["map"])),
        np.array(stored["offsets"], float),
    )
    try:
        count = len(light_map.others) + 1
    except zlib.error as error:
        raise ValueError("the map is damaged") from error
    if offsets.shape != (count, 2) or len(stored["shares"]) != count or not abs(offsets).max() < 20:
        raise ValueError("the lights do not fit the map")
    return Mixture((), tuple(stored["shares"]), light_map).with_offsets(offsets)


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def bring_up_to_date(database: sqlite3.Connection) -> None:
    """Call it inside a transaction, so that the old edits go only if all have been carried over."""
    if (version := version_of(database)) == FORMAT_VERSION:
        return
    for statement in _TABLES:
        database.execute(statement)
    if version == 1:
        _from_version_1(database)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _from_version_1(database: sqlite3.Connection) -> None:
    tastes = {
        folder: Decision(**json.loads(taste))
        for folder, taste in database.execute("SELECT folder, taste FROM tastes")
    }
    rows = [(folder, encode(decision)) for folder, decision in tastes.items()]
    database.executemany("INSERT INTO folders VALUES (?, ?)", rows)
    query = "SELECT path, content, taken, edit, accepted FROM edits ORDER BY rowid"
    for path, content, taken, edit, accepted in database.execute(query).fetchall():
        if edit:
            decision = _fixed(Path(os.fsdecode(path)), json.loads(edit), bool(accepted))
        else:  # It was reset, and so followed its folder.
            decision = tastes.get(os.path.dirname(path), Decision())
        row = BY_CONTENT + content, path, taken, encode(decision)
        database.execute("INSERT INTO decisions VALUES (?, ?, ?, ?)", row)
    database.execute("DROP TABLE edits")
    database.execute("DROP TABLE tastes")


def _fixed(path: Path, edit: dict[str, Any], accepted: bool) -> Decision:
    kind = CameraLight if path.suffix.lower() in RAW_SUFFIXES else Cast
    origin = Origin.accepted if accepted else Origin.unknown
    fix = Fix(kind(edit["light"]), origin, gamma=edit["gamma"])
    return Decision(fix, accepted, edit["strength"], edit["warmth"], apply_gamma=fix.gamma != 1)
