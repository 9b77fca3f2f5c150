"""The two files by which a plug-in asks and is answered. exchange.lua says what is in them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from wbapp.errors import UserError
from wbapp.system.atomic import write_whole


class Asked(NamedTuple):
    """One of the editor's photos. Its virtual copies and duplicates have the same path."""

    number: int
    path: Path
    fields: dict[str, str]

    def has(self, switch: str) -> bool:
        return self.fields.get(switch) == "true"


def read_request(path: Path) -> list[Asked]:
    photos = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        pairs = (each.partition("=") for each in line.decode(errors="surrogateescape").split("\t"))
        fields = {name: unquote(value) for name, _, value in pairs}
        if "path" not in fields:
            raise UserError(f"{path} is not a plug-in's request")
        photos.append(Asked(number, Path(fields["path"]), fields))
    return photos


def write_reply(request: Path, message: str, answers: Iterable[Mapping[str, object]] = ()) -> None:
    rows = [{"message": message}, *answers]
    lines = ("\t".join(f"{name}={_escaped(each)}" for name, each in row.items()) for row in rows)
    content = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
    write_whole(request.with_name(f"{request.name}.reply"), content)


def _escaped(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub("[%\t\r\n]", lambda found: f"%{ord(found[0]):02X}", text)
