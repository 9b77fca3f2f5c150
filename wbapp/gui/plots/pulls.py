"""How the estimate became the balance, as one stroke for each thing that pulled it."""

from itertools import pairwise

import pyqtgraph as pg

from wbapp.colour.chromaticity import chromaticity_to_light, is_visible
from wbapp.colour.lights import rgb_to_rg
from wbapp.resolving.result import Result

_COLOURS = {
    "Whites": "#ffffff",
    "Camera": "#f078c8",
    "Neighbours": "#f0d848",
    "Look": "#b890e8",
    "Fixes": "#40e0b0",
}


class Pulls:
    def __init__(self) -> None:
        self.strokes = {
            name: pg.PlotCurveItem(pen=pg.mkPen(colour, width=3), antialias=True)
            for name, colour in _COLOURS.items()
        }

    def show(self, result: Result | None) -> dict[str, pg.PlotCurveItem]:
        """Return those that are long enough to be seen in the photo."""
        shown = {}
        for stroke in self.strokes.values():
            stroke.clear()
        if result and not result.analysis.estimate.note:
            for name, ends in zip(_COLOURS, pairwise(result.way), strict=True):
                if is_visible(ends[1] - ends[0]):
                    lights = [chromaticity_to_light(each, result.analysis.camera) for each in ends]
                    shown[name] = self.strokes[name]
                    shown[name].setData(*rgb_to_rg(lights).T)
        return shown
