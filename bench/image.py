"""Times `cuvet check` on a squashfs or SIF image beside `unsquashfs`, and compares its verdict with
that of the environment once it is unpacked.

python3 bench/image.py torch.sif /opt/venv
"""

import argparse
import json
import resource
import shutil
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from measure import H100, megabytes, output

MOST_MEGABYTES = 100
MACHINES = [H100, ["--gpu", "V100", "--driver", "580"], ["--gpu", "A100", "--driver", "535"]]


def squashfs_offset(image: Path) -> int:
    """Of a SIF's first partition; 0 for a plain squashfs."""
    with image.open("rb") as file:
        head = file.read(1 << 16)
    if head.startswith(b"hsqs"):
        return 0
    places = range(struct.unpack_from("<Q", head, 96)[0], len(head) - 585, 585)
    descriptors = (struct.unpack_from("<I13xQ", head, at) for at in places)
    return int(next(offset for kind, offset in descriptors if kind == 0x4004))


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2])


def verdict(cuvet: str, path: Path, machine: list[str], top: str) -> object:
    """Every file's results, and the errors and warnings."""
    report = json.loads(output(cuvet, "check", "--json", path, *machine).replace(top, ""))
    said = [
        (one["code"], one["message"]) for one in report["findings"] if one["severity"] != "note"
    ]
    return report["verdict"], said, {file["path"]: file["results"] for file in report["files"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path)
    parser.add_argument("environment", help="its folder in the image")
    parser.add_argument("--build", default="build")
    args = parser.parse_args()
    cuvet, image = f"{args.build}/cuvet", args.image
    check = [cuvet, "check", str(image), *H100]
    memory = megabytes(check)
    ours = timed(check)
    root = Path(tempfile.mkdtemp(dir=image.parent)).resolve() / "root"
    try:
        theirs = timed(
            ["unsquashfs", "-o", str(squashfs_offset(image)), "-d", str(root), str(image)]
        )
        same = all(
            verdict(cuvet, image, machine, f"{image}!")
            == verdict(cuvet, root / args.environment.lstrip("/"), machine, str(root))
            for machine in MACHINES
        )
    finally:
        shutil.rmtree(root.parent)
    print(f"{image.name}, {image.stat().st_size / 1e9:.1f} GB")
    print(f"  unsquashfs   {theirs[0]:6.1f} s, {theirs[1]:5.1f} s of CPU")
    print(f"  cuvet        {ours[0]:6.1f} s, {ours[1]:5.1f} s of CPU", end=": ")
    print(f"{ours[0] / theirs[0]:.2f} and {ours[1] / theirs[1]:.2f} of those")
    print(f"  peak memory  {memory:6.0f} MB")
    print(f"  unpacked     {'the same verdicts' if same else 'DIFFERENT VERDICTS'}")
    return 0 if same and ours[0] <= theirs[0] and memory < MOST_MEGABYTES else 1


if __name__ == "__main__":
    raise SystemExit(main())
