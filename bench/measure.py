"""Timing whole commands, and rows that hold a figure against its limit."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

H100 = ["--gpu", "H100", "--driver", "580"]


def seconds(command: list[str]) -> float:
    """A command that refuses its input, or crashes, has not done the work."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    taken = time.perf_counter() - start
    if done.returncode not in (0, 1, 3):
        raise SystemExit(f"{' '.join(command)} exited with {done.returncode}")
    return taken


def warm(commands: list[list[str]], rounds: int) -> list[float]:
    """Medians, with the commands taking turns so that they share any noise."""
    times = [[seconds(command) for command in commands] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def forget(path: Path) -> None:
    """Drops the file, or all under the folder, from the page cache."""
    for file in [path, *path.rglob("*")]:
        if file.is_file():
            fd = os.open(file, os.O_RDONLY)
            os.fdatasync(fd)
            os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
            os.close(fd)


def cold(commands: list[list[str]], path: Path, rounds: int) -> list[float]:
    """As `warm`, with `path` forgotten before each command."""

    def once(command: list[str]) -> float:
        forget(path)
        return seconds(command)

    times = [[once(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def megabytes(command: list[str]) -> float:
    timed = ["/usr/bin/time", "-f", "%M", *command]
    done = subprocess.run(timed, capture_output=True, text=True, check=False)
    return int(done.stderr.split()[-1]) / 1024


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@dataclass
class Row:
    what: str
    taken: float | None  # seconds
    figure: float
    unit: str
    most: float | None = None
    least: float | None = None

    def holds(self) -> bool:
        return (self.least or 0) <= self.figure <= (self.most or self.figure)

    def __str__(self) -> str:
        taken = f"{self.taken * 1000:,.1f} ms" if self.taken else ""
        limit = f"at most {self.most}" if self.most else self.least and f"at least {self.least}"
        verdict = f"  ({limit}: {'met' if self.holds() else 'MISSED'})" if limit else ""
        return f"  {self.what:<40}{taken:>12}  {self.figure:7.2f} {self.unit}{verdict}"


def finish(rows: list[Row]) -> int:
    """Prints them, and gives the exit code."""
    print(*rows, sep="\n", flush=True)
    return 0 if all(row.holds() for row in rows) else 1
