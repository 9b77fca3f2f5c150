"""Times the networks on the CPU and on CUDA, and says how far their answers differ.

python benchmarks/devices.py
"""

import sys
import tempfile
import time
from pathlib import Path

from measure import WBAPP, measure, repeat_files

sys.path.insert(0, str(Path(__file__).parents[1]))
from wbapp.system.process import leave_cores_to_decoders

DEVICES, BATCH, FILES = ("cpu", "cuda"), 16, 600


def main(work: Path) -> None:
    leave_cores_to_decoders()
    import torch

    from tests.files import TUNGSTEN, photo, write_dng, write_image
    from wbapp.colour.lights import angle
    from wbapp.decoding.read import open_source
    from wbapp.estimators.methods import Estimators

    if not torch.cuda.is_available():
        raise SystemExit("There is no CUDA device.")
    raw = write_dng(work / "a.dng", light=TUNGSTEN)
    jpeg = write_image(work / "b.jpg", (photo("motorcycle") * (0.7, 0.85, 1)).astype("uint8"))
    print(torch.cuda.get_device_name())
    for method, path in (("classifier", raw), ("classifier", jpeg), ("semantic", jpeg)):
        samples, lights, times = [open_source(path).sample for _ in range(BATCH)], [], []
        for device in DEVICES:
            estimators = Estimators(device, tell=sys.exit)
            lights.append(estimators.estimate(method, samples)[0].light)
            started = time.perf_counter()
            for _ in range(3):
                estimators.estimate(method, samples)
            times.append(f"{device} {(time.perf_counter() - started) / 3 / BATCH * 1000:.1f} ms")
        print(f"{method}, {path.suffix}: {', '.join(times)}; {angle(*lights):.4f} degrees apart")
    folder = repeat_files([raw], work / "shoot", FILES)
    for device in DEVICES:
        seconds = measure([*WBAPP, "estimate", folder, "--device", device]).seconds
        print(f"`wbapp estimate`, {FILES} small RAWs, {device}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
