"""An exception as a log."""

from __future__ import annotations

import subprocess
import traceback

MOST_EXCEPTIONS = 100


def _chain(error: BaseException) -> list[BaseException]:
    """It, what led to it and the members of its groups; the earliest first, as Python prints."""
    found: dict[int, BaseException] = {}
    waiting = [error]
    while waiting and len(found) < MOST_EXCEPTIONS:
        each = waiting.pop()
        if id(each) in found:
            continue
        found[id(each)] = each
        earlier = each.__cause__ or (None if each.__suppress_context__ else each.__context__)
        members = getattr(each, "exceptions", ())
        linked = [earlier, *(members if isinstance(members, tuple) else ())]
        waiting += [other for other in linked if isinstance(other, BaseException)]
    return list(reversed(found.values()))


def _lines(error: BaseException) -> list[str]:
    lines = []
    if isinstance(error, subprocess.CalledProcessError):
        for output in filter(None, (error.output, error.stderr)):
            lines.append(output.decode(errors="replace") if isinstance(output, bytes) else output)
    # The paths tell whose code failed. Source lines are left out, as they may quote any message.
    frames = [
        f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    if frames:
        lines += ["Traceback (most recent call last):", *frames]
    if isinstance(error, SyntaxError):
        return [*lines, f"{type(error).__name__}: {error.msg}"]
    return lines + [line.rstrip() for line in traceback.format_exception_only(type(error), error)]


def log_of(error: BaseException) -> str:
    return "\n\n".join("\n".join(_lines(each)) for each in _chain(error)) + "\n"
