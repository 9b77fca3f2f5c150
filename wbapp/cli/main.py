"""The `wbapp` command."""

import io
import logging
import multiprocessing
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wbapp.cli.common import DeviceChoice, DeviceOption, Weights, tell
from wbapp.cli.evaluate import evaluate
from wbapp.cli.photos import correct, estimate, sidecar
from wbapp.cli.study import study
from wbapp.cli.train import train
from wbapp.errors import UserError, describe


def window(
    paths: Annotated[list[Path] | None, typer.Argument(readable=False)] = None,
    device: DeviceOption = DeviceChoice.auto,
    weights: Weights = None,
) -> None:
    """Open the window. `wbapp [PATH...]` alone does the same."""
    try:
        from wbapp.gui.app import run
    except ImportError as error:
        raise UserError(
            f"Qt cannot start ({error}); scripts/setup installs what it needs"
        ) from error

    raise typer.Exit(run(paths or [], device.value, weights or []))


_COMMANDS = {
    each.__name__: each for each in (window, estimate, correct, sidecar, train, evaluate, study)
}
app = typer.Typer(
    help="Gets a photo's white balance right. With no command, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS.values():
    app.command()(_command)


def run(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        from importlib.metadata import version

        print("wbapp", version("wbapp"))
        return 0
    if not arguments or arguments[0] not in (*_COMMANDS, "-h", "--help"):
        arguments = ["window", *arguments]
    try:
        app(arguments, prog_name="wbapp")
    except SystemExit as ended:
        return int(ended.code or 0)
    except (UserError, OSError, MemoryError) as error:
        name = getattr(error, "filename", None)
        tell(f"{name or 'wbapp'}: {describe(error)}")
        return 1
    return 0


def main() -> None:
    multiprocessing.freeze_support()
    logging.getLogger("timm").setLevel(logging.ERROR)
    # The app's own matrices are tiny, and idle BLAS threads spin on the decoders' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names come in any script.
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # Whatever was reading may have gone.
            stream.flush()
    # All files are closed by now. An orderly exit would spend a second unloading torch, and
    # aborts if the network's thread is still loading it.
    os._exit(code)
