"""Times the command line beside its peers, on the same files in one run.

python benchmarks/batch.py BIG REAL [--device cuda]

BIG is a folder of eight 24 MP RAW files, and REAL one of cameras' own compressed RAW files.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from measure import WBAPP, Cost, measure, repeat_files

RAWPY_LOOP = """
import pathlib, rawpy, sys
for path in pathlib.Path(sys.argv[1]).iterdir():
    with rawpy.imread(str(path)) as raw:
        raw.postprocess(half_size=True, use_auto_wb=True)
"""
PILLOW_LOOP = """
import pathlib, sys
from PIL import Image
for path in pathlib.Path(sys.argv[1]).iterdir():
    Image.open(path).save(pathlib.Path(sys.argv[2], path.name), quality=95, subsampling=0)
"""
RAWTHERAPEE_PROFILE = "[White Balance]\nEnabled=true\nSetting=autold\n[RAW Bayer]\nMethod=rcd\n"


def show(job: str, ours: Cost, peer: str, theirs: Cost) -> None:
    print(
        f"| {job} | {ours.seconds:.1f} s, {ours.megabytes:.0f} MB | {peer} "
        f"| {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB "
        f"| {theirs.seconds / ours.seconds:.2f} |",
        flush=True,
    )


def raw_to_jpeg(job: str, folder: Path, work: Path, device: str, *, darktable: bool) -> Path:
    out, theirs = (Path(tempfile.mkdtemp(dir=work)) for _ in range(2))
    ours = measure([*WBAPP, "correct", folder, "--out", out, "--device", device])
    if shutil.which("rawtherapee-cli"):
        (profile := work / "auto.pp3").write_text(RAWTHERAPEE_PROFILE)
        command = ["rawtherapee-cli", "-o", theirs, "-p", profile, "-j95", "-js3", "-Y", "-a", "-c"]
        show(job, ours, "RawTherapee", measure([*command, folder]))
    if darktable and shutil.which("darktable-cli"):
        options = "--out-ext", "jpg", "--core", "--configdir", work / "darktable"
        show(job, ours, "darktable", measure(["darktable-cli", folder, theirs, *options]))
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("big", type=Path)
    parser.add_argument("real", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", default="raw,estimate,jpeg")
    parser.add_argument("--darktable", action="store_true", help="time it too, which is slow")
    given = parser.parse_args()
    big = sorted(given.big.iterdir())
    real = [path for path in sorted(given.real.iterdir()) if not path.name.startswith("odd")]
    print("| Job | wbapp | Peer | Peer's cost | Our rate over its |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        work, device = Path(name), ("--device", given.device)
        measure([*WBAPP, "estimate", real[0], *device])  # Warms the disk cache.
        if "raw" in given.jobs:
            raw_to_jpeg(
                "8 RAWs of 24 MP to JPEG", given.big, work, given.device, darktable=given.darktable
            )
            shoot = repeat_files(big, work / "shoot", 32)
            raw_to_jpeg("32 RAWs of 24 MP to JPEG", shoot, work, given.device, darktable=False)
            mosaics = [
                path for path in real if path.suffix.lower() in (".nef", ".rw2", ".cr2", ".arw")
            ]
            folder = repeat_files(mosaics, work / "mosaics", 40)
            raw_to_jpeg("40 real RAWs to JPEG", folder, work, given.device, darktable=False)
        for job, sources in (("24 MP", big), ("real", real)) if "estimate" in given.jobs else ():
            folder = repeat_files(sources, work / job, 200)
            theirs = measure([sys.executable, "-c", RAWPY_LOOP, folder])
            commands = [["estimate"], ["sidecar", "--for", "rawtherapee"]]
            # Some old cameras rightly get no sidecar, which would fail the run.
            for command in commands if sources is big else commands[:1]:
                ours = measure([*WBAPP, *command, folder, *device])
                show(f"`{command[0]}`, 200 {job} RAWs", ours, "rawpy loop", theirs)
        if "jpeg" in given.jobs:
            # Left with a cast, so that the correction is really applied.
            measure([*WBAPP, "correct", *big[:2], "--out", work / "made", "--light", "0.7,1,0.5"])
            for count in (20, 60):
                folder = repeat_files(sorted((work / "made").iterdir()), work / f"{count}", count)
                ours = measure([*WBAPP, "correct", folder, "--out", folder / "ours", *device])
                shutil.rmtree(folder / "ours")
                theirs = measure([sys.executable, "-c", PILLOW_LOOP, folder, work])
                show(f"{count} JPEGs of 24 MP to JPEG", ours, "Pillow", theirs)
        print(f"\n`wbapp --help`: {measure([*WBAPP, '--help']).seconds:.2f} s")


if __name__ == "__main__":
    main()
