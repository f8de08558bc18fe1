"""Times `cuvet check` on a wheel beside `unzip -tq`, and compares its result packed and unpacked.

pip download --no-deps torch; python3 bench/wheel.py torch-*.whl
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from measure import H100, Row, finish, megabytes, output, warm

MOST_OF_UNZIP, MOST_MEGABYTES = 0.3, 128


def result(cuvet: str, path: Path, top: str) -> object:
    """The report for two GPUs, with paths relative to `top`."""
    return json.loads(output(cuvet, "check", "--json", path, "--gpu", "T4", *H100).replace(top, ""))


def agrees(cuvet: str, wheel: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["unzip", "-q", wheel, "-d", folder], check=True)
        return result(cuvet, wheel, f"{wheel}!/") == result(cuvet, Path(folder), f"{folder}/")


def measure(cuvet: str, wheel: Path, rounds: int) -> bool:
    check = [cuvet, "check", str(wheel), *H100]
    # Twice, as a virtual machine may have given its free pages back to its host while unzip ran.
    commands = [["unzip", "-tq", str(wheel)], check, check, ["env", "CUVET_THREADS=1", *check]]
    unzip, every_core, again, one_thread = warm(commands, rounds)
    memory, same = megabytes(check), agrees(cuvet, wheel)
    alike = "the same result" if same else "A DIFFERENT RESULT"
    print(f"{wheel.name}, {wheel.stat().st_size / 1e6:.0f} MB: {alike} unpacked")
    rows = [
        Row("unzip -tq", unzip, 1, ""),
        Row("check", every_core, every_core / unzip, "of unzip's time", MOST_OF_UNZIP),
        Row("check, again at once", again, again / unzip, "of unzip's time"),
        Row("check, one thread", one_thread, one_thread / unzip, "of unzip's time"),
        Row("check, peak memory", None, memory, "MB", MOST_MEGABYTES),
    ]
    return not finish(rows) and same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path)
    parser.add_argument("--build", default="build")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    met = [measure(f"{args.build}/cuvet", wheel, args.rounds) for wheel in args.wheels]
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
