from __future__ import annotations

import os

from . import _native
from ._native import Result, decode, encode, lib
from ._results import Answer, Gpu, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Machine:
    """A machine as it was when `cuvet.machine()` made this. What is not known is None."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._free = lib.cuvet_machine_free  # the module may be gone when __del__ runs
        _native.refuse(lib.cuvet_machine_error(handle))
        self.driver: str | None = decode(lib.cuvet_machine_driver(handle)) or None
        self.cuda_version: int | None = lib.cuvet_machine_cuda(handle) or None
        self.gpus: list[Gpu] = []
        for index in range(lib.cuvet_machine_gpu_count(handle)):
            name = decode(lib.cuvet_machine_gpu_name(handle, index))
            capability: int = lib.cuvet_machine_gpu_capability(handle, index)
            self.gpus.append(Gpu(name or None, divmod(capability, 10) if capability else None))

    def __del__(self) -> None:
        self._free(self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is made from the snapshot, so that no two objects free one handle."""
        return load, (self.snapshot(),)

    def __str__(self) -> str:
        return decode(lib.cuvet_machine_title(self._handle))

    def __repr__(self) -> str:
        return f"<cuvet.Machine {self}>"

    def snapshot(self) -> str:
        """One line of JSON, for `cuvet.machine(snapshot=...)` or the flag --machine."""
        return decode(lib.cuvet_machine_json(self._handle)).rstrip("\n")

    def to_dict(self) -> dict[str, Any]:
        import json

        return dict(json.loads(self.snapshot()))

    def has(self, feature: str, device: int | None = None) -> Answer:
        if device is not None and not 0 <= device < 2**31:
            raise ValueError(f"there is no device {device}")
        number = _native.EVERY_DEVICE if device is None else device
        report = lib.cuvet_has(self._handle, encode(feature), number)
        return Answer(feature, Result(report).or_raise())

    def check(self, *paths: str | os.PathLike[str]) -> Report:
        return Report(Result(lib.cuvet_check(self._handle, _native.array(paths), len(paths))))

    def explain(self, log: str | bytes | int | BaseException | os.PathLike[str]) -> Report:
        if isinstance(log, os.PathLike):
            from ._request import answer

            return Report(answer("explain", [os.path.abspath(log)], machine=self))
        if isinstance(log, BaseException):
            from ._traceback import log_of

            log = log_of(log)
        text = log if isinstance(log, bytes) else str(log).encode(errors="replace")
        return Report(Result(lib.cuvet_explain(self._handle, text.replace(b"\0", b""))))


def load(snapshot: str) -> Machine:
    return Machine(lib.cuvet_machine_load(_native.context, encode(snapshot)))


def probe(in_child: bool) -> Machine:
    flags = _native.PROBE_IN_CHILD if in_child else 0
    return Machine(lib.cuvet_machine_probe(_native.context, flags))


_probed: dict[tuple[str | None, ...], Machine] = {}


def has_here(feature: str, device: int | None) -> Answer:
    """Probes once, since that takes milliseconds and gates sit in hot paths."""
    key = tuple(map(os.environ.get, ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER")))
    answer = _probed[key].has(feature, device) if key in _probed else None
    # If the process has called cuInit since, the driver tells more.
    if answer is None or not answer.known:
        _probed[key] = probe(in_child=False)
        answer = _probed[key].has(feature, device)
    return answer
