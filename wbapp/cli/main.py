"""The `wbapp` command."""

import glob
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wbapp import __version__
from wbapp.cli.common import DeviceChoice, DeviceOption, WeightsOption, tell
from wbapp.cli.evaluate import evaluate
from wbapp.cli.help import PlainCommand
from wbapp.cli.learn import learn
from wbapp.cli.mask import mask
from wbapp.cli.photos import correct, estimate, sidecar
from wbapp.cli.plug_ins import answer_plug_in, plug_in
from wbapp.cli.study import study
from wbapp.cli.train import rooms, train
from wbapp.errors import UserError, describe
from wbapp.system.bundled import bundled_program
from wbapp.system.process import leave_cores_to_decoders, prepare_app


def window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", readable=False)] = None,
    device: DeviceOption = DeviceChoice.auto,
    weights: WeightsOption = None,
) -> None:
    """Open the window. `wbapp [PATH...]` alone does the same."""
    leave_cores_to_decoders()
    try:
        from wbapp.gui.app import run
    except ImportError as error:
        raise UserError(
            f"Qt cannot start ({error}); docs/installing.md lists what it needs"
        ) from error

    raise typer.Exit(run(paths or [], device.value, weights or []))


_FOR_PHOTOS = window, estimate, correct, sidecar, plug_in, answer_plug_in, learn, mask
_FOR_TRAINING = train, rooms, evaluate, study
_COMMANDS = {each.__name__.replace("_", "-"): each for each in (*_FOR_PHOTOS, *_FOR_TRAINING)}
_LEFT_OUT = _FOR_TRAINING if bundled_program() else ()
_TRAINING_HELP = "\b\nFor training and scoring models:\n" + "\n".join(
    f"  {each.__name__:10}{(each.__doc__ or '').splitlines()[0]}" for each in _FOR_TRAINING
)
app = typer.Typer(
    help="Gets a photo's white balance right. With no command, it opens the window.",
    epilog=None if _LEFT_OUT else _TRAINING_HELP,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS.values():
    app.command(cls=PlainCommand, hidden=_command in (answer_plug_in, *_FOR_TRAINING))(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("wbapp", __version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Makes `--version` an option of `wbapp` itself."""


def run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        arguments = ["window", *arguments]
    try:
        if _COMMANDS.get(arguments[0]) in _LEFT_OUT:
            raise UserError(f"the download leaves `{arguments[0]}` out; install wbapp with pip")
        app(arguments, prog_name="wbapp")
    except SystemExit as ended:
        return int(ended.code or 0)
    except (UserError, OSError, MemoryError) as error:
        name = getattr(error, "filename", None)
        tell(f"{name or 'wbapp'}: {describe(error)}")
        return 1
    return 0


def _expanded(argument: str) -> list[str]:
    """Windows' shells leave wildcards to the program, and brackets are none there."""
    if "*" not in argument and "?" not in argument:
        return [argument]
    return sorted(glob.glob(argument.replace("[", "[[]"))) or [argument]


def main() -> None:
    prepare_app()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names come in any script.
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        arguments = [name for argument in arguments for name in _expanded(argument)]
    code = run(arguments)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # Whatever was reading may have gone.
            stream.flush()
    # All files are closed by now. An orderly exit would spend a second unloading torch, and
    # aborts if the network's thread is still loading it.
    os._exit(code)
