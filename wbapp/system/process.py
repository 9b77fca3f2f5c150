"""Settings that reach a whole process. Only the app's entry points make them, never the library."""

import gc
import logging
import os
import subprocess
import sys
import warnings

WITHOUT_A_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Or Windows shows one for each program that the window starts."""


def prepare_app() -> None:
    # A library's remarks name no photo and no way out. The app says itself what is wrong.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("timm").setLevel(logging.ERROR)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("QT_LOGGING_RULES", "qt.gui.*=false")
    # The app's own matrices are tiny, and idle BLAS threads spin on the decoders' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Torch makes a million objects. Collecting among them often is slow, and stalls every thread.
    gc.set_threshold(100_000, 50, 1000)


def leave_cores_to_decoders() -> None:
    """Give the networks one thread. Torch reads this when it loads."""
    os.environ["OMP_NUM_THREADS"] = "1"


def prepare_decoding() -> None:
    import exiv2
    from PIL import Image

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    Image.MAX_IMAGE_PIXELS = None  # The app's own limit is checked instead.
