"""Will this CUDA software run on that machine, and may it use this feature there?

>>> answer = cuvet.has("module-load-during-capture")
>>> if not answer:
...     print(answer.reason, answer.instead)

Nothing here calls cuInit or creates a context in this process. Only `in_child`, `ask`, `doctor`,
`pick`, `build`, `flags`, `check` with a manifest's keywords and `%load_ext cuvet` start another.
Bad arguments raise ValueError, and running out of memory MemoryError; having no driver or no GPU
raises nothing.
"""

from __future__ import annotations

import os

from . import _machine, _native, _request
from ._machine import Machine
from ._native import Result, context, decode, encode, lib, version_text
from ._questions import build, diff, doctor, flags, fleet, gate, pick, snapshot
from ._request import ask
from ._results import (
    Answer,
    CudaVersion,
    Diff,
    Finding,
    Fix,
    Flags,
    Fleet,
    Gate,
    Gpu,
    NodeGroup,
    Pick,
    Plan,
    Report,
    Step,
    Unsupported,
)

# Importing typing would take longer than all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from ._request import Value

__all__ = [
    "Answer",
    "CudaVersion",
    "Diff",
    "Finding",
    "Fix",
    "Flags",
    "Fleet",
    "Gate",
    "Gpu",
    "Machine",
    "NodeGroup",
    "Pick",
    "Plan",
    "Report",
    "Step",
    "Unsupported",
    "ask",
    "build",
    "check",
    "data_date",
    "diff",
    "doctor",
    "explain",
    "features",
    "flags",
    "fleet",
    "gate",
    "has",
    "lookup",
    "machine",
    "min_cuda_for_ptx",
    "pick",
    "require",
    "snapshot",
]

__version__: str = decode(lib.cuvet_version())
data_date: str = decode(lib.cuvet_data_date(context))


def machine(
    *,
    gpu: str | Iterable[str] | None = None,
    driver: str | int | None = None,
    env: Mapping[str, str] | None = None,
    snapshot: str | None = None,
    in_child: bool = False,
) -> Machine:
    """This machine; or the one that `gpu`, `driver` and `env`, or the JSON `snapshot`, describe.

    With `in_child`, a forked child calls cuInit, which gives the device attributes too.
    """
    described = gpu is not None or driver is not None or env is not None
    if described + (snapshot is not None) + in_child > 1:
        raise ValueError("give only one of a description, a snapshot and in_child")
    if snapshot is not None:
        return _machine.load(snapshot)
    if not described:
        return _machine.probe(in_child)
    return Machine(
        _native.describe(
            [gpu] if isinstance(gpu, str) else gpu or (),
            None if driver is None else version_text(driver),
            [f"{name}={value}" for name, value in (env or {}).items()],
        )
    )


def has(
    feature: str,
    device: int | None = None,
    *,
    gpu: str | Iterable[str] | None = None,
    driver: str | int | None = None,
) -> Answer:
    """Whether every visible GPU, or `device`, has a feature or meets a floor ("driver>=12.4")."""
    if gpu is None and driver is None:
        return _machine.has_here(feature, device)
    return machine(gpu=gpu, driver=driver).has(feature, device)


def require(
    *features: str,
    device: int | None = None,
    gpu: str | Iterable[str] | None = None,
    driver: str | int | None = None,
    allow_unknown: bool = False,
) -> None:
    """Raises Unsupported for the first feature that is not there."""
    for answer in [has(feature, device, gpu=gpu, driver=driver) for feature in features]:
        if not answer and (answer.known or not allow_unknown):
            raise Unsupported(answer)


def features() -> list[str]:
    """The names that `has` takes."""
    names: list[str] = []
    while name := lib.cuvet_feature_name(context, len(names)):
        names.append(decode(name))
    return names


def lookup(kind: str, value: str | int | os.PathLike[str]) -> dict[str, Any]:
    """The facts about a ptx, cuda, driver, gpu, arch, package or compiler.

    The kind may be left out, as in lookup("torch", "2.5.1"). "estimated" marks a guess.
    """
    text = value if isinstance(value, os.PathLike) else version_text(value)
    result = Result(lib.cuvet_lookup(context, encode(kind), encode(text))).or_raise()
    return dict(Report(result).to_dict()["result"])


def min_cuda_for_ptx(ptx: str | bytes | tuple[int, int] | os.PathLike[str]) -> CudaVersion:
    """The first release whose driver reads a PTX version, module text or file: 13040 for "9.4"."""
    if isinstance(ptx, os.PathLike):
        facts = lookup("ptx", ptx)
        number, estimated = facts["cuda_version"], facts["estimated"]
    else:
        # NVRTC's output ends in a NUL, which C takes as the end.
        text = ptx if isinstance(ptx, bytes) else os.fsencode(version_text(ptx))
        number, estimated = _native.min_cuda_for_ptx(text)
    if not number:
        raise ValueError(f"{ptx!r:.60} is neither a PTX version nor a PTX module")
    version = CudaVersion(number)
    version.estimated = estimated
    return version


def check(
    path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *more: str | os.PathLike[str],
    gpu: str | Iterable[str] | None = None,
    driver: str | int | None = None,
    env: Mapping[str, str] | None = None,
    python_version: str | None = None,
    extra: str | Iterable[str] | None = None,
    build_arg: Mapping[str, str] | None = None,
    target: str | None = None,
) -> Report:
    """Whether files, folders, archives or manifests will run here, or on the machine described.

    The last four keywords are the command's flags for manifests; `ask` takes all its others.
    """
    paths = [path] if isinstance(path, (str, bytes, os.PathLike)) else path
    options: dict[str, Value] = {
        "python_version": python_version,
        "extra": extra,
        "build_arg": build_arg,
        "target": target,
    }
    if any(options.values()):
        options.update(gpu=gpu, driver=driver, env=env)
        return Report(_request.answer("check", [*paths, *more], machine=None, feed=None, **options))
    return machine(gpu=gpu, driver=driver, env=env).check(*paths, *more)


def explain(
    log: str | bytes | int | BaseException | os.PathLike[str],
    *,
    gpu: str | Iterable[str] | None = None,
    driver: str | int | None = None,
) -> Report:
    """The cause of a log (its text or its Path), an exception or an error number.

    `machine().explain` adds this host's facts.
    """
    return machine(gpu=gpu, driver=driver, env={}).explain(log)


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext cuvet`: from then on, a CUDA error is explained under its traceback."""
    from . import _notebook

    _notebook.load(shell)


def unload_ipython_extension(shell: Any) -> None:
    from . import _notebook

    _notebook.unload(shell)
