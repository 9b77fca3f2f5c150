"""Gathers the licences of all that a bundle holds into one text."""

import json
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

_INTRODUCTION = """\
wbapp's third-party notices

This program contains the software below, each under its own licence.

exiv2 and pillow-jxl-plugin are under the GNU General Public License, version 3, and the x265 that
pillow-heif brings is under version 2 or later. So the program as a whole may be passed on only
under version 3, together with its source code. Qt, PySide6, libheif and libde265 are used under the
GNU Lesser General Public License, version 3, and LibRaw under version 2.1. Their libraries are
separate files of the program, which you may replace.

The .md files in its folder wbapp/weights credit the data that each model was trained on.
"""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NO_TEXT = ".py", ".pyc", ".pyi"

# These wheels hold no text of their licence, or name only that of their own Python code.
_LESSER_GPL = Path(__file__).with_name("LGPL-3.txt")
_WITH_LIBRARIES = {
    "pyside6_essentials": "LGPL-3.0, as is Qt",
    "shiboken6": "LGPL-3.0",
    "pillow_heif": "BSD-3-Clause, with libheif and libde265 (LGPL-3.0) and x265 (GPL-2.0-or-later)",
}

_Notice = tuple[str, list[Path]]
"""A heading, and the files with the licence's text."""


def _of_wheels(bundled: set[Path]) -> Iterator[_Notice]:
    for package in metadata.distributions():
        files = [Path(file.locate()) for file in package.files or ()]
        is_condas = package.read_text("INSTALLER") == "conda"
        if package.name == "wbapp" or is_condas or bundled.isdisjoint(files):
            continue
        about = package.metadata
        licence = about.get("License-Expression") or about.get("License", "")
        texts = [
            path
            for path in files
            if path.suffix not in _NO_TEXT
            and _LICENCE_FILE.search(f"{path.parent.name}/{path.name}")
        ]
        if own := _WITH_LIBRARIES.get(package.name.lower().replace("-", "_")):
            licence, texts = own, [*texts, _LESSER_GPL]
        # Some put their whole text where its name belongs.
        yield (
            f"{package.name} {package.version}\n{'' if len(licence) > 100 else licence}".strip(),
            texts,
        )


def _of_conda_packages(bundled: set[Path]) -> Iterator[_Notice]:
    for record in Path(sys.prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if not bundled.isdisjoint(Path(sys.prefix, name) for name in package["files"]):
            texts = sorted(Path(package["extracted_package_dir"], "info/licenses").rglob("*"))
            yield f"{package['name']} {package['version']}\n{package['license']}", texts


def notices(bundled: set[Path]) -> str:
    """`bundled` are the files that were taken, as they lie in this Python's folders."""
    parts, seen = [_INTRODUCTION], set()
    found = *_of_wheels(bundled), *_of_conda_packages(bundled)
    for heading, files in sorted(found, key=lambda notice: notice[0].lower()):
        parts.append(f"{'=' * 79}\n{heading}\n{'=' * 79}")
        for path in filter(Path.is_file, files):
            text = path.read_text(encoding="utf-8", errors="replace")
            parts.append(f"({path.name} is given above.)" if text in seen else text)
            seen.add(text)
    return "\n\n".join(parts)
