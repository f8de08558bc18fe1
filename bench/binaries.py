"""Times `cuvet check` beside cuobjdump, bench/floor.c and an earlier cuvet, and compares its
entry counts with cuobjdump's."""

import argparse
import array
import json
import mmap
import re
import shutil
from collections import Counter
from pathlib import Path

from measure import H100, Row, cold, finish, megabytes, output, seconds, warm

# No SASS fits a GPU of a later major, so every unit's PTX has to be read.
FUTURE = ["--gpu", "sm_130", "--driver", "13.5"]
MOST_TIMES_FLOOR = {"libtorch_cuda.so": 1.5, "libcufft.so.12": 2}
MOST_TIMES_FLOOR_COLD = {"libcublasLt.so.13": 3}
LEAST_TIMES_BASELINE = {"libcufft.so.12": 3}
# Nearly all their fatbins lie in data sections.
EMBEDDING = {"libcufft.so.12"}


def compare_counts(cuvet: str, cuobjdump: str, path: Path) -> str:
    """cuobjdump lists .nv_fatbin alone, and may leave out a target's f suffix."""
    listed = output(cuobjdump, "-lelf", "-lptx", path)
    theirs = Counter(re.findall(r"\.sm_(\d+a?)f?\.(cubin|ptx)$", listed, re.M))
    ours: Counter[tuple[str, str]] = Counter()
    for target in json.loads(output(cuvet, "inspect", "--json", path))["files"][0]["targets"]:
        kind = {"sass": "cubin", "ptx": "ptx"}.get(target["kind"])
        if kind:
            ours[target["target"].split("_")[1].rstrip("f"), kind] += target["sections"].get(
                ".nv_fatbin", 0
            )
    return f"{theirs.total()} entries, " + (
        "the same counts as cuobjdump" if +ours == theirs else f"but cuvet has {+ours}"
    )


def write_offsets(path: Path, to: Path) -> str:
    """Of every fatbin in the file, for the floor."""
    start = re.escape(bytes.fromhex("50ed55ba01001000"))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        to.write_bytes(array.array("Q", [found.start() for found in re.finditer(start, data)]))
    return str(to)


def library(build: Path, cuobjdump: str | None, baseline: str | None, path: Path) -> int:
    cuvet, name = str(build / "cuvet"), path.name
    check, floor = [cuvet, "check", str(path)], [str(build / "floor"), str(path)]
    if name in EMBEDDING:
        floor.append(write_offsets(path, build / "floor-offsets"))
    counts = f": {compare_counts(cuvet, cuobjdump, path)}" if cuobjdump else ""
    print(f"{name}, {path.stat().st_size / 1e6:.0f} MB{counts}", flush=True)
    # Counting has warmed the cache for it.
    peers = [seconds([cuobjdump, "-lelf", "-lptx", str(path)])] if cuobjdump else []
    earlier = [[baseline, "check", str(path), *H100]] if baseline else []
    native, jit, least, *before = warm([check + H100, check + FUTURE, floor, *earlier], 21)
    rows = [Row("cuobjdump -lelf -lptx", peer, peer / native, "times check") for peer in peers]
    aim = LEAST_TIMES_BASELINE.get(name)
    for taken in before:
        rows += [
            Row("the baseline", taken, taken / native, "times check", least=aim),
            Row("the baseline", taken, taken / least, "times the floor"),
        ]
    rows += [
        Row("floor", least, 1, ""),
        Row("check, H100", native, native / least, "times the floor", MOST_TIMES_FLOOR.get(name)),
        Row("check, PTX read", jit, jit / least, "times the floor"),
        Row("check, peak memory", None, megabytes(check + H100), "MB"),
    ]
    least, native = cold([floor, check + H100], path, 3)
    most = MOST_TIMES_FLOOR_COLD.get(name)
    return finish(
        [*rows, Row("check, cold cache", native, native / least, "times the floor", most)]
    )


def folder(build: Path, path: Path) -> None:
    check = [str(build / "cuvet"), "check", str(path), *H100]
    find = ["find", str(path), "-type", "f", "-size", "+0"]
    sizes = [
        file.stat().st_size for file in path.rglob("*") if file.is_file() and not file.is_symlink()
    ]
    print(f"{path.name}: {len(sizes)} files, {sum(sizes) / 1e9:.1f} GB")
    taken, listing = warm([check, find], 5)
    memory, (first,) = megabytes(check), cold([check], path, 1)
    finish(
        [
            Row("check, H100", taken, taken / listing, "times find -type f -size +0"),
            Row("check, peak memory", None, memory, "MB"),
            Row("check, cold cache", first, first / taken, "times warm"),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--baseline", help="an earlier cuvet")
    parser.add_argument("--library", type=Path, action="append", default=[])
    parser.add_argument("--folder", type=Path, action="append", default=[])
    parser.add_argument("--cuobjdump", default=shutil.which("cuobjdump"))
    args = parser.parse_args()
    build = args.build.resolve()
    missed = [library(build, args.cuobjdump, args.baseline, path) for path in args.library]
    for path in args.folder:
        folder(build, path)
    return max(missed, default=0)


if __name__ == "__main__":
    raise SystemExit(main())
