"""Times `cuvet pick` beside `uv pip compile` with a warm cache and no network."""

import argparse
import subprocess
import tempfile

from measure import megabytes, warm

LEAST_RATIO, MOST_MEGABYTES = 5, 50
MACHINE = ["--gpu", "H100", "--driver", "595", "--python-version", "3.12", "--glibc", "2.35"]
TARGET = ["--python-version", "3.12", "--python-platform", "x86_64-manylinux_2_35"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default="build")
    parser.add_argument("--uv", default="uv")
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    pick = [f"{args.build}/cuvet", "pick", "vllm", *MACHINE]
    with tempfile.NamedTemporaryFile("w", suffix=".in") as wanted:
        print("vllm", file=wanted, flush=True)
        resolve = [args.uv, "pip", "compile", "-q", "--no-python-downloads", wanted.name, *TARGET]
        for command in (resolve, [*resolve, "--offline"], pick):
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        theirs, ours = warm([[*resolve, "--offline"], pick], args.rounds)
    memory = megabytes(pick)
    print("vllm for an H100")
    print(f"  uv pip compile  {theirs * 1000:6.1f} ms")
    print(f"  cuvet pick      {ours * 1000:6.1f} ms  {theirs / ours:.1f} times as fast")
    print(f"  peak memory     {memory:6.0f} MB")
    return 0 if theirs >= LEAST_RATIO * ours and memory < MOST_MEGABYTES else 1


if __name__ == "__main__":
    raise SystemExit(main())
