import gc

import tifffile

from tests.files import write_dng
from wbapp.workers import jobs


def test_a_decoder_keeps_no_earlier_file(tmp_path):
    alive = []
    gc.disable()
    try:
        for index in range(3):
            jobs.overview(write_dng(tmp_path / f"{index}.dng"))
            alive.append(sum(type(each) is tifffile.TiffFile for each in gc.get_objects()))
    finally:
        gc.enable()
    assert alive[2] == alive[0]
