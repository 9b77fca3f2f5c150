"""Real editors, made to do what a photographer would do in them."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.files import read_image, write_image
from wbapp.editors.darktable.exposure import settings_folder
from wbapp.editors.rawtherapee.keyfile import KeyFile

# With fewer threads than cores, darktable 5.0 leaves part of the picture black.
_UNLIMITED = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
_SETTINGS = tempfile.TemporaryDirectory()
"""Shared, since darktable takes seconds to fill an empty folder with its presets and styles."""
_SESSION = """
local dt = require "darktable"
local imported = {{}}
local function photo(name)
  imported[name] = imported[name] or dt.database.import([==[{folder}/]==] .. name)
  return imported[name]
end
local function set_gains(image, params)
  local path = dt.configuration.tmp_dir .. "/" .. params .. ".dtstyle"
  local file = io.open(path, "w")
  file:write('<darktable_style version="1.0"><info><name>', params, '</name><description/></info>',
    '<style><plugin><num>0</num><module>3</module><operation>temperature</operation><op_params>',
    params, '</op_params><enabled>1</enabled><multi_priority>0</multi_priority></plugin></style>',
    '</darktable_style>')
  file:close()
  dt.styles.import(path)
  for index = 1, #dt.styles do
    if dt.styles[index].name == params then dt.styles.apply(dt.styles[index], image) end
  end
end
local function say(...) io.stdout:write("said\\t", table.concat({{...}}, "\\t"), "\\n") end
local function describe(image)
  local tags = {{}}
  for _, tag in ipairs(dt.tags.get_tags(image)) do
    if not tag.name:find("^darktable|") then tags[#tags + 1] = tag.name end
  end
  table.sort(tags)
  say(image.rating, tostring(image.green), table.concat(tags, ","), image.title, image.rights)
end
local worked, failure = pcall(function()
{script}
end)
say(worked and "done" or tostring(failure))
io.stdout:flush()
os.exit(0)
"""


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"{missing} not installed")


EDITORS = [pytest.param(name, marks=needs(f"{name}-cli")) for name in ("rawtherapee", "darktable")]


def develop(editor, source, *, sidecar=True, workflow="modern"):
    out = source.parent / "developed/out.jpg"
    out.parent.mkdir(exist_ok=True)
    out.unlink(missing_ok=True)
    if editor == "rawtherapee":
        command = ["-o", out, "-j98", "-S" if sidecar else "-d", "-Y", "-c", source]
    else:
        command = [source, *[f"{source}.xmp"] * sidecar, out, "--width", "620", "--core"]
        command += ["--configdir", _SETTINGS.name]
        command += ["--conf", f"plugins/darkroom/chromatic-adaptation={workflow}"]
    subprocess.run([f"{editor}-cli", *command], check=True, capture_output=True, env=_UNLIMITED)
    return read_image(out)


def note_its_release():
    """Leave in the user's settings what darktable has left in those that the tests give it."""
    settings_folder().mkdir(parents=True, exist_ok=True)
    for backup in Path(_SETTINGS.name).glob("*.db-pre-*"):
        (settings_folder() / backup.name).touch()


def gains(light):
    return struct.pack("<4f", *(1 / np.array(light)), 1).hex()


@cache
def _is_release_4():
    said = subprocess.run(["darktable-cli", "--version"], capture_output=True, check=False).stdout
    return re.search(rb"darktable(-cli)? 4\.", said) is not None


def in_darktable(folder, script, *, window_with=None, plain=False):
    """Run Lua in a darktable with an empty library, and return the lines that it says.

    `window_with` is a folder of settings, for a script that needs darktable's window.
    """
    with tempfile.TemporaryDirectory() as scratch:
        session = Path(scratch, "session.lua")
        if "set_gains" in script and not window_with and not _is_release_4():
            window_with = scratch  # Later ones apply no style without their window.
        if window_with:  # A script that starts before the window is up can hang darktable.
            script = f"dt.control.sleep(1000)\n{script}"
        if window_with and not _is_release_4():  # It writes its sidecars a moment later.
            script += "\ndt.control.sleep(4000)"
        session.write_text(_SESSION.format(folder=folder, script=script), "utf-8")
        options = ["--configdir", window_with or _SETTINGS.name, "--cachedir", scratch]
        options += ["--tmpdir", scratch, "--conf", "write_sidecar_files=on import"]
        # Or release 5 corrects once more in colour calibration, whatever gains are set.
        options += ["--conf", "plugins/darkroom/workflow=display-referred (legacy)"] * plain
        options += ["--luacmd", f"dofile([[{session}]])", "--disable-opencl"]
        limit = "timeout", "--signal=KILL", "100"
        if window_with:
            options += ["--conf", "performance_configuration_version_completed=99"]
            options += ["--conf", "ui/show_welcome_screen=false"]
            command = ["xvfb-run", "-a", *limit, "darktable", *options]
        else:
            picture, out = write_image(Path(scratch, "any.jpg")), Path(scratch, "out.jpg")
            command = [*limit, "darktable-cli", picture, out, "--core", *options]
        environment = os.environ | {"OMP_NUM_THREADS": str(os.cpu_count())}
        ran = subprocess.run(command, capture_output=True, env=environment, check=False)
    lines = ran.stdout.decode().splitlines()
    said = [line.split("\t")[1:] for line in lines if line.startswith("said\t")]
    assert said[-1:] == [["done"]], (ran.stdout, ran.stderr)
    return said[:-1]


def in_rawtherapee(source, changes):
    """RawTherapee lays the changes over the sidecar, and saves that in its own way."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "changes.pp3").write_text(f"[Version]\nVersion=349\n{changes}")
        command = ["-O", Path(scratch, "out.jpg"), "-d", "-s", "-p", Path(scratch, "changes.pp3")]
        subprocess.run(["rawtherapee-cli", *command, "-c", source], check=True, capture_output=True)
        saved = Path(scratch, "out.jpg.pp3").read_bytes()
    source.with_name(f"{source.name}.pp3").write_bytes(saved)
    return KeyFile(saved)
