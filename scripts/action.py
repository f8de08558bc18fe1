"""The step of action.yml that runs `cuvet check`. Usage: action.py CUVET, with INPUT_* set."""

from __future__ import annotations

import glob
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from typing import Any

BAD_INPUT, UNKNOWN = 2, 3
LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
LARGEST_SUMMARY = 1_000_000  # the runner drops one of over 1 MiB


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def items(name: str, separators: str) -> list[str]:
    return [item.strip() for item in re.split(separators, given(name)) if item.strip()]


def words() -> list[str]:
    flags = [f"--gpu={gpu}" for gpu in items("GPUS", "[,\n]")]
    flags += [f"--{name.lower()}={given(name)}" for name in ("DRIVER", "PROMISE") if given(name)]
    paths = []
    for pattern in items("PATHS", "\n"):
        # One that fits nothing goes to cuvet, which reports it.
        found = [] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        paths += found or [pattern]
    return [*flags, *shlex.split(given("ARGS")), "--", *paths]


def annotate(level: str, message: str, **properties: object) -> None:
    """As one line, so that nothing in a checked file can be a command to the runner."""

    def escaped(text: object, marks: str) -> str:
        return re.sub(f"[%\r\n{marks}]", lambda mark: f"%{ord(mark[0]):02X}", str(text))

    named = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items())
    print(f"::{level} {named}::{escaped(message, '')}")


def annotate_finding(finding: dict[str, Any]) -> None:
    lines = [finding["message"], *finding["evidence"]]
    for fix in finding["fixes"][:1]:
        lines += filter(None, [f"fix: {fix['summary']}", fix["command"]])
    place = (finding.get("places") or [{}])[0]
    where = {name: place[name] for name in ("file", "line") if place.get(name)}
    title = f"cuvet: {finding['code']}"
    annotate(LEVELS[finding["severity"]], "\n".join(lines), **where, title=title)


def append(variable: str, text: bytes) -> None:
    with open(os.environ[variable], "ab") as file:
        file.write(text)


def check(cuvet: str) -> int:
    def run(*flags: str) -> subprocess.CompletedProcess[bytes]:
        line = [cuvet, "check", *flags, *words()]
        return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, check=False)

    if given("ALLOW_UNKNOWN").lower() not in ("", "true", "false"):
        raise ValueError("allow-unknown takes true or false")
    done = run("--json")
    if not done.stdout.startswith(b"{"):
        raise ValueError(f"{cuvet} gave no report: {done.stderr.decode(errors='replace')}")
    report = json.loads(done.stdout)
    for finding in report["findings"]:
        annotate_finding(finding)
    print(f"cuvet check: {report['verdict']} (exit code {done.returncode})")

    descriptor, path = tempfile.mkstemp(".json", "cuvet-", os.environ["RUNNER_TEMP"])
    with open(descriptor, "wb") as file:
        file.write(done.stdout)
    outputs = f"verdict={report['verdict']}\nexit-code={done.returncode}\nreport={path}\n"
    append("GITHUB_OUTPUT", outputs.encode())

    summary = run("--format=markdown").stdout
    if len(summary) > LARGEST_SUMMARY:
        summary = summary[:LARGEST_SUMMARY].rpartition(b"\n")[0] + b"\n\nThe rest is cut off.\n"
    append("GITHUB_STEP_SUMMARY", summary)
    allowed = done.returncode == UNKNOWN and given("ALLOW_UNKNOWN").lower() == "true"
    return 0 if allowed else done.returncode


if __name__ == "__main__":
    try:
        sys.exit(check(sys.argv[1]))
    except (OSError, ValueError) as error:
        annotate("error", str(error), title="cuvet")
        sys.exit(BAD_INPUT)
