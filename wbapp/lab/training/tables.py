"""The CSV tables that users write, in the forms that spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wbapp.errors import UserError, describe

_IN_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")


@dataclass(frozen=True)
class Row:
    where: str
    """The file and line, for messages."""
    cells: dict[str, str]

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def numbers(self, *columns: str) -> list[float]:
        return [self._number(column, self.text(column)) for column in columns]

    def matrix(self, column: str) -> list[float]:
        """Return the numbers that one cell holds, with spaces between."""
        return [self._number(column, word) for word in self.text(column).split()]

    def _number(self, column: str, word: str) -> float:
        if not word:
            raise UserError(f"{self.where}: {column} is empty")
        if _IN_THOUSANDS.fullmatch(word):
            raise UserError(
                f"{self.where}: {column} {word!r} could be {word.replace(',', '')} or "
                f"{word.replace(',', '.')}; write it without the comma"
            )
        try:
            value = float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise UserError(f"{self.where}: {column} must be a plain number, not {word!r}")
        return value


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """Return the rows below the first line that names all the required columns."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            if (rows := _rows(path, text, delimiter, required)) is not None:
                return rows
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (OSError, csv.Error) as error:
        raise UserError(f"{path}: {describe(error)}") from error
    raise UserError(f"{path}: no line names the columns {', '.join(required)}")


def _rows(path: Path, text: str, delimiter: str, required: Sequence[str]) -> list[Row] | None:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    header: list[str] | None = None
    rows = []
    for line in reader:
        cells = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in line]
        names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        where = f"{path}, line {reader.line_num}"
        if set(required) <= set(names):
            header = names
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise UserError(f"{where}: two columns are named {repeated[0]}")
        elif header and any(cells):
            if any(cells[len(header) :]):
                raise UserError(f"{where}: more values than columns; check for decimal commas")
            rows.append(Row(where, dict(zip(header, cells, strict=False))))
    return rows if header else None
