"""A bundle's entry point."""

import os
import sys
from pathlib import Path


def _leave_libraries_to_the_bundle() -> None:
    """Or a browser or an editor that the app starts would load the bundle's, and not its own."""
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    else:
        os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # A decoder then sets the path for itself.


def _put_on_path(*, wanted: bool) -> None:
    """For Windows' installer, whose own strings are too short to hold a long PATH."""
    import winreg

    own = str(Path(sys.executable).parent)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            folders, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            folders, kind = "", winreg.REG_EXPAND_SZ
        others = [each for each in folders.split(";") if each and each.lower() != own.lower()]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join([*others, own] if wanted else others))


if sys.argv[1:] == ["--decoder"]:  # How a bundle, which has no Python to run, starts one.
    from wbapp.workers import serve

    serve.main()
elif sys.platform == "win32" and sys.argv[1:] in (["--add-to-path"], ["--remove-from-path"]):
    _put_on_path(wanted=sys.argv[1] == "--add-to-path")
else:
    from wbapp.cli.main import main

    if sys.platform == "linux":
        _leave_libraries_to_the_bundle()
        os.environ["MKL_ENABLE_INSTRUCTIONS"] = "AVX2"  # The bundle holds no newer kernels.
    if not sys.stderr:  # The window's program has no console.
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    main()
