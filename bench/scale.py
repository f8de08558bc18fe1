"""Measures what must not grow faster than its input: fleets whose nodes all differ, and projects
whose compile commands all do."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from fleet import DRIVERS, GPUS, ROOT, node
from measure import Row, finish, megabytes, warm

SPECIMENS = ROOT / "tests/truth/specimens/so"
TOOLCHAIN = ["--cuda", "13.0", "--host", "gcc-16", "--glibc", "2.43"]


def write_nodes(path: Path, count: int) -> Path:
    """No two have both the same GPU and the same driver."""
    nodes = []
    for number in range(count):
        kind, build = number % 20, number // 20
        driver = f"{DRIVERS[kind // 4].rsplit('.', 1)[0]}.{build + 10}"
        nodes.append(node(f"gpu{number:06}", GPUS[kind % 4], driver))
    path.write_text('{"apiVersion": "v1", "items": [\n' + ",\n".join(nodes) + "\n]}\n")
    return path


def write_libraries(folder: Path, count: int) -> Path:
    """The specimens, most of which fail on most nodes, over and over."""
    specimens = sorted(SPECIMENS.glob("*.so"))
    folder.mkdir()
    for number in range(count):
        shutil.copy(specimens[number % len(specimens)], folder / f"libpart{number}.so")
    return folder


def write_commands(path: Path, count: int) -> Path:
    """Each has flags of its own, and a target that TOOLCHAIN no longer has."""
    commands = [
        {
            "directory": "/project/build",
            "file": f"/project/part{number}.cu",
            "command": f"nvcc -DPART={number} -I/project/part{number} -O2 -std=c++17 "
            f"-maxrregcount={32 + number} -arch=sm_{(52, 61, 70)[number % 3]} "
            f"-c /project/part{number}.cu",
        }
        for number in range(count)
    ]
    path.write_text(json.dumps(commands))
    return path


def fleets(cuvet: str, work: Path) -> list[Row]:
    few, many = (write_nodes(work / f"{count}.json", count) for count in (1_000, 10_000))
    check = [cuvet, "check", str(SPECIMENS / "13.0-sm80_ptx80.so"), "--machine"]
    small, large = warm([[*check, str(few)], [*check, str(many)]], 5)
    folder = write_libraries(work / "libraries", 200)
    memory = megabytes([cuvet, "check", str(folder), "--machine", str(few)])
    return [
        Row("10,000 nodes that all differ", large, large / small, "times 1,000", most=12),
        Row("200 libraries on 1,000 kinds of node", None, memory, "MB", most=100),
    ]


def commands(cuvet: str, baseline: str | None, work: Path) -> list[Row]:
    few, many = (write_commands(work / f"commands{count}.json", count) for count in (1, 200))
    build = ["build", *TOOLCHAIN, "--gpu", "H100", "--driver", "580", "--compile-commands"]
    peers = [[baseline, *build, str(many)]] if baseline else []
    ours, one, *theirs = warm([[cuvet, *build, str(many)], [cuvet, *build, str(few)], *peers], 3)
    what = "200 distinct failing compile commands"
    return [Row(what, ours, ours / one, "times one")] + [
        Row(what, ours, ours / taken, "of the baseline's time", most=0.1) for taken in theirs
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="build")
    parser.add_argument("--baseline", help="an earlier cuvet")
    args = parser.parse_args()
    print("fleets and projects", flush=True)
    cuvet = f"{args.build}/cuvet"
    with tempfile.TemporaryDirectory() as work:
        return finish(fleets(cuvet, Path(work)) + commands(cuvet, args.baseline, Path(work)))


if __name__ == "__main__":
    raise SystemExit(main())
