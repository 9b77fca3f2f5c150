import os
import random
import sys
import warnings

import numpy as np
import pytest
from hypothesis import settings

from wbapp.system.process import prepare_decoding

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32" and "WBAPP_FONTS" in os.environ:  # Offscreen, Qt finds none there.
    os.environ["QT_QPA_FONTDIR"] = os.environ["WBAPP_FONTS"]
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")
warnings.filterwarnings("ignore", module="colour")
prepare_decoding()


@pytest.fixture(autouse=True)
def seeded():
    """Every generator starts the same in every test, whichever ran before it."""
    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads or changes the settings and edits of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        monkeypatch.setattr(
            f"platformdirs.user_{kind}_path", lambda name, kind=kind, **_: home / kind / name
        )
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))
    monkeypatch.setattr("wbapp.workers.standby._SECONDS_KEPT", 0.5)
    monkeypatch.delenv("RT_SETTINGS", raising=False)
    return home


@pytest.fixture(autouse=True)
def quick_decoders(request, monkeypatch):
    if request.node.get_closest_marker("fresh_decoders"):
        return
    if sys.platform == "win32":
        from tests.reused_decoders import reuse_decoders

        reuse_decoders(monkeypatch)
    elif sys.platform == "linux":
        from tests.forked_decoders import ForkedDecoder

        monkeypatch.setattr("wbapp.workers.decoder._start", ForkedDecoder)


@pytest.fixture
def wbapp(capsys):
    """Run a command in this process, which saves loading torch each time."""
    from tests.files import Ran
    from wbapp.cli.main import run

    def command(*arguments):
        capsys.readouterr()
        code = run([str(each) for each in arguments])
        return Ran(code, *capsys.readouterr())

    return command


@pytest.fixture
def hall(tmp_path):
    """Three frames of one warm room, which Lightroom takes sidecars for."""
    from tests.wedding import shoot_frame, view

    return [shoot_frame(tmp_path / f"{i}.nef", view("coffee", i), 3000, 9 * i) for i in range(3)]
