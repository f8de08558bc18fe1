"""`%load_ext cuvet`: explains a CUDA error under its traceback."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import sys

from . import explain
from ._native import FAIL
from ._request import ask
from ._results import Report
from ._traceback import log_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENT = "post_run_cell"
PATIENCE_S = 30
# But not as a tensor's device, "cuda:0" or "torch.cuda.FloatTensor".
NAMES_CUDA = re.compile(
    r"cuda(?![:.])|cudnn|cublas|nccl|nvidia|libcu(?!rl|ps)|libnv", re.IGNORECASE
)
PRINT_FOR_ANY_PROGRAM = ("Python", "ld.so", "NumPy")
# The first entry of the path is the notebook's folder, whose files may be named as any module.
CHILD = "import sys; sys.path[0] = sys.argv[1]; from cuvet._notebook import main; main()"


def _is_about_cuda(report: Report) -> bool:
    """`explain` also names a wrong shape or any missing module, which need no second word here."""
    if report.exit_code != FAIL:
        return False
    is_bug = report.findings[0].code == "not-compatibility"
    return any(
        symptom.get("error")
        or NAMES_CUDA.search(symptom.get("quote") or "")
        or not (is_bug or symptom.get("software") in PRINT_FOR_ANY_PROGRAM)
        for symptom in report.to_dict()["log"]["symptoms"]
    )


def _forms(report: Report) -> dict[str, str]:
    return {"text/plain": str(report), "text/html": report._repr_html_()}


def main() -> None:
    """The child: explains its standard input with this machine and this interpreter's packages."""
    report = ask("explain", feed={"log": sys.stdin.buffer}, here=True, python=sys.executable)
    if report.exit_code == FAIL:
        print(json.dumps(_forms(report)))


def _explained_here(log: str) -> dict[str, str] | None:
    """Asks a new process. A fork could not use CUDA once the kernel has, and would report that."""
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    try:
        done = subprocess.run(
            [sys.executable, "-S", "-c", CHILD, folder],
            input=log.encode(errors="replace"),
            capture_output=True,
            timeout=PATIENCE_S,
            check=True,
        )
        return dict(json.loads(done.stdout))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


class _Explainer:
    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def __call__(self, result: Any) -> None:
        error = getattr(result, "error_in_exec", None)
        if not isinstance(error, Exception):
            return
        # The user's own traceback is the one that matters; nothing here may add another.
        with contextlib.suppress(Exception, KeyboardInterrupt):
            # The message alone decides whether to speak, or a fault of the machine would be
            # blamed for every exception.
            log = log_of(error)
            report = explain(log)
            if _is_about_cuda(report):
                self.shell.display_pub.publish(_explained_here(log) or _forms(report))


def unload(shell: Any) -> None:
    for callback in list(shell.events.callbacks[EVENT]):
        if isinstance(callback, _Explainer):
            shell.events.unregister(EVENT, callback)


def load(shell: Any) -> None:
    unload(shell)
    shell.events.register(EVENT, _Explainer(shell))
