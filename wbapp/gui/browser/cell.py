"""One photo as the filmstrip and the grid draw it."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter

from wbapp.errors import describe
from wbapp.gui import theme
from wbapp.shoot.entry import Entry

_BADGE_COLOURS = {
    "!": theme.FAILED,
    "✓": theme.ACCEPTED,
    "•": theme.TEXT,
    "?": theme.DOUBT,
    "→": theme.QUIET,
}


def _badge(entry: Entry) -> str:
    if entry.error:
        return "!"
    if entry.decision.accepted:
        return "✓"
    if entry.decision.edited:
        return "•"
    if entry.needs_a_look:
        return "?"
    return "→" if _has_followed(entry) else ""


def _has_followed(entry: Entry) -> bool:
    result = entry.result
    return bool(result and not entry.decision.fix and (result.is_led or result.is_moved))


def state_of(entry: Entry) -> tuple[str, str]:
    """Return the badge, and what it means."""
    if entry.error:
        return _badge(entry), f"Cannot be opened: {describe(entry.error)}."
    return _badge(entry), entry.verdict or "Not read yet."


def short_name(name: str, telling_start: int, metrics: QFontMetrics, width: int) -> str:
    """Cut a name to a width, but keep the part that tells it from its neighbours."""
    end = metrics.elidedText(name, Qt.TextElideMode.ElideLeft, width)
    if end == name or len(name) - len(end) < telling_start:
        return end
    rest = "…" * bool(telling_start) + name[telling_start:]
    return metrics.elidedText(rest, Qt.TextElideMode.ElideRight, width)


def paint_cell(
    painter: QPainter,
    cell: QRect,
    entry: Entry,
    image: QImage | None,
    name_starts: dict[str, int],
    *,
    selected: bool,
    current: bool,
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(cell, theme.RAISED.lighter(135) if selected else theme.PANEL)
    space = cell.adjusted(4, 4, -4, -20)
    if image:
        theme.draw_fitted(painter, image, space)
    painter.setPen(theme.TEXT if selected or current else theme.QUIET)
    if current:
        painter.drawRect(cell)
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    name = entry.path.name + (f" + {entry.jpeg.path.suffix[1:]}" if entry.jpeg else "")
    start = name_starts.get(entry.path.stem, 0)
    name = short_name(name, start, painter.fontMetrics(), space.width())
    painter.drawText(cell.adjusted(0, cell.height() - 20, 0, 0), Qt.AlignmentFlag.AlignCenter, name)
    badges = dict.fromkeys([_badge(entry), "→" if _has_followed(entry) else ""])
    for index, badge in enumerate(filter(None, badges)):
        spot = QRect(cell.right() - 21 - 19 * index, cell.top() + 4, 17, 17)
        painter.setPen(theme.SURROUND)
        painter.setBrush(_BADGE_COLOURS[badge])
        painter.drawEllipse(spot)
        font.setBold(True)
        painter.setFont(font)
        painter.drawText(spot, Qt.AlignmentFlag.AlignCenter, badge)
    painter.restore()
