"""The window's look. It is neutral grey throughout, since any tint would mislead the eye."""

import html

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPalette
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QToolButton, QWidget

from wbapp.colour.camera import Camera
from wbapp.colour.spaces import Array, linear_to_srgb
from wbapp.system.bundled import RESOURCES

SURROUND, PANEL, RAISED = QColor("#262626"), QColor("#333333"), QColor("#484848")
TEXT, QUIET = QColor("#e6e6e6"), QColor("#a0a0a0")
DOUBT, ACCEPTED, FAILED = QColor("#f0b040"), QColor("#70c080"), QColor("#e86a6a")
CHOSEN = QColor("#40e0b0")
"""No light is this colour, so it stands out among the clusters."""
_SHADE, _DISABLED = QColor(0, 0, 0, 160), QColor("#6e6e6e")


def icon(name: str) -> QIcon:
    """Return an empty one if there is none of that name."""
    path = RESOURCES / "icons" / f"{name}.svg"
    if not path.exists():
        return QIcon()
    drawing, both = QIcon(str(path)), QIcon()
    for side in (20, 40, 80):
        both.addPixmap(drawing.pixmap(side))
        # The style's own greying hardly changes a light icon on a dark ground.
        faded = drawing.pixmap(side)
        with QPainter(faded) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(faded.rect(), _DISABLED)
        both.addPixmap(faded, QIcon.Mode.Disabled)
    return both


def light_arrows(dialog: QFileDialog) -> None:
    """Where Qt draws the file dialog itself, its arrows are black."""
    for name, drawing in (("back", "back"), ("forward", "forward"), ("toParent", "up")):
        if button := dialog.findChild(QToolButton, f"{name}Button"):
            button.setIcon(icon(drawing))
            button.setStyleSheet("padding: 2px")


def apply(app: QApplication) -> None:
    app.setStyle("Fusion")
    palette, role = QPalette(RAISED, PANEL), QPalette.ColorRole
    for each in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(each, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, each, _DISABLED)
    for each in (role.Base, role.ToolTipBase):
        palette.setColor(each, SURROUND)
    for each in (role.Highlight, role.Accent):
        palette.setColor(each, QColor("#7a7a7a"))
    palette.setColor(role.HighlightedText, QColor("white"))
    palette.setColor(role.Link, QColor("#9cc4f0"))
    palette.setColor(role.PlaceholderText, QUIET)
    app.setPalette(palette)
    app.setStyleSheet((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))


def light_colours(lights: Array, camera: Camera) -> list[QColor]:
    """Return how each light looks to an eye that is used to daylight."""
    linear = np.maximum(lights @ camera.to_srgb.T, 1e-6)
    encoded = linear_to_srgb(0.9 * linear / linear.max(1, keepdims=True))
    return [QColor.fromRgbF(*colour) for colour in encoded.tolist()]


def plain_label(text: str = "") -> QLabel:
    """Return a label that never takes a file's name for HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def plain_tip(*lines: str) -> str:
    return f"<qt>{'<br>'.join(map(html.escape, lines))}</qt>"


def describe_widget(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tip)


def draw_fitted(painter: QPainter, image: QImage, room: QRect) -> QRect:
    """Draw the whole image in the middle of `room`, and return where it lies."""
    area = QRect(QPoint(), image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    area.moveCenter(room.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, image)
    return area


def draw_tag(painter: QPainter, text: str, within: QRectF, *, left: bool) -> None:
    width, height = (
        painter.fontMetrics().horizontalAdvance(text) + 14,
        painter.fontMetrics().height() + 6,
    )
    x = within.left() + 8 if left else within.right() - 8 - width
    area = QRectF(x, within.top() + 8, width, height)
    painter.fillRect(area, _SHADE)
    painter.setPen(TEXT)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def draw_legend(
    painter: QPainter, colours: dict[str, tuple[int, int, int]], within: QRectF
) -> None:
    line = painter.fontMetrics().height() + 3
    width = painter.fontMetrics().horizontalAdvance("furniture") + 40
    height = line * len(colours) + 10
    area = QRectF(within.right() - width - 8, within.bottom() - height - 8, width, height)
    painter.fillRect(area, _SHADE)
    painter.setPen(TEXT)
    for index, (name, colour) in enumerate(colours.items()):
        row = QRectF(area.left() + 8, area.top() + 5 + index * line, width, line)
        painter.fillRect(QRectF(row.left(), row.center().y() - 6, 12, 12), QColor(*colour))
        painter.drawText(row.translated(19, 0), Qt.AlignmentFlag.AlignVCenter, name)
