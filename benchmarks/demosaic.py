"""Our demosaicing against LibRaw's AHD on balanced data, on mosaics made from photos.

python benchmarks/demosaic.py PHOTO...
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import rawpy

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.files import TUNGSTEN, sensed, write_dng
from wbapp.colour.lights import NEUTRAL
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import srgb_to_linear
from wbapp.decoding.raw.sensor import LINEAR_OUTPUT
from wbapp.decoding.read import open_source
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

gains = []
with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:]:
        source = open_source(Path(name))
        small = source.photo().fitted(max(source.facts.size) // 2)  # Halved, to be truly RGB.
        scene = 0.6 * srgb_to_linear(
            render(small, Edit(small.before), named_space("srgb"), 16) / 65535
        )
        truth, path = sensed(scene, NEUTRAL), Path(folder, "a.dng")
        with rawpy.imread(str(write_dng(path, scene, NEUTRAL))) as raw:
            ahd = raw.postprocess(**LINEAR_OUTPUT, user_wb=[1] * 4) / 65535
        ours = open_source(write_dng(path, scene, TUNGSTEN)).photo().linear() / TUNGSTEN
        ours *= truth.mean() / ours.mean()
        inner = np.s_[8:-8, 8:-8]
        scores = [
            [cv2.PSNR(each[inner] ** power, truth[inner] ** power, 1) for power in (1, 1 / 2.2)]
            for each in (ours, ahd)
        ]
        gains.append(np.subtract(*scores))
for kind, own in zip(("Linear", "Gamma-encoded"), np.transpose(gains), strict=True):
    print(f"{kind}, dB above AHD: mean {own.mean():+.1f}, worst {own.min():+.1f}", own.round(1))
