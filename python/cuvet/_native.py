"""libcuvet through ctypes. include/cuvet.h describes each function."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint, c_void_p

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

OK, FAIL, BAD_INPUT, UNKNOWN = range(4)
PROBE_IN_CHILD = 1
EVERY_DEVICE = -1


class Description(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("gpus", POINTER(c_char_p)),
        ("driver", c_char_p),
        ("env", POINTER(c_char_p)),
    )


# The result, then the parameters.
_SIGNATURES: dict[str, tuple[type | None, ...]] = {
    "version": (c_char_p,),
    "context_new": (c_void_p, c_char_p),
    "context_error": (c_char_p, c_void_p),
    "data_date": (c_char_p, c_void_p),
    "feature_name": (c_char_p, c_void_p, c_size_t),
    "min_cuda_for_ptx": (c_int, c_void_p, c_char_p, POINTER(c_bool)),
    "lookup": (c_void_p, c_void_p, c_char_p, c_char_p),
    "machine_probe": (c_void_p, c_void_p, c_uint),
    "machine_describe": (c_void_p, c_void_p, POINTER(Description)),
    "machine_load": (c_void_p, c_void_p, c_char_p),
    "machine_free": (None, c_void_p),
    "machine_error": (c_char_p, c_void_p),
    "machine_title": (c_char_p, c_void_p),
    "machine_json": (c_char_p, c_void_p),
    "machine_driver": (c_char_p, c_void_p),
    "machine_cuda": (c_int, c_void_p),
    "machine_gpu_count": (c_size_t, c_void_p),
    "machine_gpu_name": (c_char_p, c_void_p, c_size_t),
    "machine_gpu_capability": (c_int, c_void_p, c_size_t),
    "has": (c_void_p, c_void_p, c_char_p, c_int),
    "check": (c_void_p, c_void_p, POINTER(c_char_p), c_size_t),
    "explain": (c_void_p, c_void_p, c_char_p),
    "request_new": (c_void_p, c_void_p, c_char_p),
    "request_free": (None, c_void_p),
    "request_option": (None, c_void_p, c_char_p, c_char_p),
    "request_argument": (None, c_void_p, c_char_p),
    "request_feed": (None, c_void_p, c_char_p, c_char_p, c_size_t),
    "request_machine": (None, c_void_p, c_void_p),
    "ask": (c_void_p, c_void_p, c_uint),
    "on_out_of_memory": (None, c_void_p),
    "report_free": (None, c_void_p),
    "report_status": (c_int, c_void_p),
    "report_reason": (c_char_p, c_void_p),
    "report_instead": (c_char_p, c_void_p),
    "report_text": (c_char_p, c_void_p),
    "report_json": (c_char_p, c_void_p),
    "report_html": (c_char_p, c_void_p),
    "report_output": (c_char_p, c_void_p),
    "report_remarks": (c_char_p, c_void_p),
    "report_refusal": (c_char_p, c_void_p),
}


def _made(address: object, *_: object) -> object:
    """Only a call that was abandoned gives no object."""
    if address is None:
        raise MemoryError("libcuvet ran out of memory")
    return address


lib = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libcuvet.so"))
for _name, (_result, *_parameters) in _SIGNATURES.items():
    _function = getattr(lib, f"cuvet_{_name}")
    _function.restype, _function.argtypes = _result, _parameters
    if _result is c_void_p:
        _function.errcheck = _made

lib.cuvet_on_out_of_memory(lib.cuvet_abandon_call)
context: int = lib.cuvet_context_new(None)


def encode(value: str | bytes | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def version_text(value: object) -> str:
    if isinstance(value, float):
        raise TypeError(f"give {value} as a string: as floats, 12.10 and 12.1 are equal")
    return ".".join(map(str, value)) if isinstance(value, tuple) else str(value)


def decode(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def array(values: Iterable[str | os.PathLike[str]]) -> ctypes.Array[c_char_p]:
    """The strings, and then a NULL."""
    encoded = [encode(value) for value in values]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def refuse(error: bytes | None) -> None:
    if error:
        raise ValueError(decode(error))


def describe(gpus: Iterable[str], driver: str | None, env: Iterable[str]) -> int:
    description = Description(
        ctypes.sizeof(Description),
        array(gpus),
        None if driver is None else encode(driver),
        array(env),
    )
    return int(lib.cuvet_machine_describe(context, description))


def min_cuda_for_ptx(ptx: bytes) -> tuple[int, bool]:
    refuse(lib.cuvet_context_error(context))
    estimated = c_bool()
    return lib.cuvet_min_cuda_for_ptx(context, ptx, estimated), estimated.value


class Result:
    """What a cuvet_report held; making one frees the report."""

    def __init__(self, report: int) -> None:
        try:
            self.status: int = lib.cuvet_report_status(report)
            self.reason = decode(lib.cuvet_report_reason(report))
            self.refusal = decode(lib.cuvet_report_refusal(report))
            self.instead = decode(lib.cuvet_report_instead(report)) or None
            self.text = decode(lib.cuvet_report_text(report)).rstrip("\n")
            self.json = decode(lib.cuvet_report_json(report))
            self.html = decode(lib.cuvet_report_html(report))
            self.output = decode(lib.cuvet_report_output(report))
            self.remarks = decode(lib.cuvet_report_remarks(report))
        finally:
            lib.cuvet_report_free(report)

    def or_raise(self) -> Result:
        if self.status == BAD_INPUT:
            raise ValueError(self.reason)
        return self
