"""Turns the releases of a library into rows for the names that are not alike in all of them."""

import re
from collections.abc import Iterator

from api_maker.release import INTERNAL, Release

# The names that a project can be taken not to have from anywhere else.
PUBLIC = {
    "cuda": re.compile(
        r"(?!cuda(Internal|__)|cuFloat|nvtx|NVTX|nvvm|NVVM|NVPTX|__cl_|__libcpp|THRUST_OPT|THRUST_GCC)"
        r"(cu[A-Zbfrs]|cuda|CU|nv[a-z]+[A-Z_]|NV[A-Z]+_|npp|Npp|NPP|__|atomic|tex|surf|make_|h2?[a-z]"
        r"{3,6}$|CCCL_|THRUST_|CUB_|u?long(long)?4_|double4_)[\w()]*$"
        r"|(thrust|cub|nvcuda|nvcuda::wmma|cooperative_groups)::(?!_)\w+$|(?!cuda::)(cu|CU)\w+::[a-z]\w+$"
    ),
    "cudnn": re.compile(r"(cudnn|CUDNN_)\w+$"),
    "tensorrt": re.compile(r"(nv[a-z]+[\d]?::){1,2}\w+(::\w+)?$|NV_TENSORRT_\w+$"),
    "torch": re.compile(r"(AT_|TORCH_|C10_|TH[A-Z])\w+$|(at|c10|torch)(::cuda)?::(?!_)\w+$"),
}
PUBLIC_HEADERS = re.compile(
    r"(?!cuda/std/.*/|cub/agent|.*/(dispatch|specializations|kernels)/|crt/|CL/|nv/|nvtx3/.*/|_)"
    r"(?!nvvm|nvPTX|nvblas|nvperf|nvfunctional|nv_decode|cupti|cudadebug|cuda_stdint)"
    r"(?!ATen/(ops|native)/|torch/csrc/(?!api|utils)|caffe2/)"
    r"((ATen|c10|THC?\w*|torch|thrust|cub|cuda|nvtx3|cooperative_groups)/.*"
    r"|(cu[a-zA-Z]|nv|Nv|npp|sm_|texture_|surface_|device_|math_)[^/]*)$"
)
# Elsewhere, a word comes and goes with the target only because some other header does.
DEVICE_CODE = re.compile(r"sm_\d|crt/|cuda_(fp|bf|pipeline|awbarrier)|device_|cooperative|cuda/")
# These are declared for every target, and ptxas refuses what they become from sm_70 on.
WITHOUT_SYNC = ["__all", "__any", "__ballot"]
EXPORTED = re.compile(r"(cuda|cublas|cusparse|cusolver|cufft|curand|npp[is]?|nvgraph|nvrtc)[A-Z]")


def is_public(library: str, name: str, kind: str, header: str) -> bool:
    # The parser of ONNX has a repository of its own.
    if header.startswith("NvOnnx") or "/cmake/" in header:
        return False
    # Projects include the inner headers of Thrust and CUB too, and those change the most.
    if kind == "header" and name.startswith(("thrust/", "cub/")):
        return True
    if kind in ("header", "folder"):
        return bool(PUBLIC_HEADERS.match(name)) and not INTERNAL.search(name)
    if name.startswith("__") and (
        kind == "constant" or re.match(r"__(internal|nv_[^bf]|cu)", name)
    ):
        return False
    if re.match(r"nvblas|nvperf|cupti|cudadebug|cuda_occupancy|CL/", header):
        return False
    if kind == "macro" and INTERNAL.search(header) and not name.endswith("VERSION"):
        return False
    return bool(PUBLIC[library].match(name)) and not re.search(r"reserved|::.*_params", name)


def state_in(library: str, release: Release, name: str, kind: str, header: str) -> str:
    if name in release.names:
        state = release.names[name][2]
        return "+" if state.startswith("sm") and not DEVICE_CODE.match(header) else state
    # Debian packs NVML apart.
    if header == "nvml.h" and header not in release.names:
        return "?"
    if kind in ("header", "folder"):
        return "-" if kind == "header" else "+"
    # Only a vector cannot be converted to what another overload takes.
    if kind == "overload":
        return "-" if name.startswith("atomic") and "(float" in name else "?"
    if kind == "member" and release.names.get(name.rpartition("::")[0], ["macro"])[0] == "macro":
        return "?"
    # Where a word is still about, it may be declared in a way that the scanner does not see.
    trusted = library == "cuda" and ("::" in name or kind == "type")
    return "?" if not trusted and name.rpartition("::")[2] in release.words else "-"


def calls(state: str) -> Iterator[str]:
    for overload in state.strip("()").split("|"):
        needed, _, more = overload.partition("?")
        yield from (needed + more[:count] for count in range(len(more) + 1))


def shapes(states: list[str]) -> set[frozenset[str]]:
    """The different sets of calls that a function has taken."""
    return {frozenset(calls(state.replace("i", "."))) for state in states if state.startswith("(")}


def matters(kind: str, states: list[str]) -> bool:
    known = [state for state in states if state != "?"]
    if kind == "overload":
        return any(state.startswith("sm") for state in known)
    return "-" in known or len(shapes(known)) > 1 or any(state[0] not in "+(" for state in known)


def rows(
    library: str, releases: dict[str, Release], exports: dict[str, set[str]]
) -> Iterator[list[str]]:
    """`exports` are of releases before the first of `releases`, whose headers were not at hand."""
    names = {
        name: ("function", "-") for old in exports.values() for name in old if EXPORTED.match(name)
    }
    inline: set[str] = set()
    for release in releases.values():
        names.update({name: (kind, header) for name, (kind, header, _) in release.names.items()})
        inline |= release.inline
    for name, (kind, header) in sorted(names.items()):
        of_type = kind == "overload" and names[name.partition("(")[0]][0] != "function"
        if of_type or not is_public(library, name, kind, header):
            continue
        callable_ = kind == "function" and EXPORTED.match(name) and name not in inline
        history = {
            v: "+" if name in old else "-" if callable_ else "?" for v, old in exports.items()
        }
        history.update({v: state_in(library, r, name, kind, header) for v, r in releases.items()})
        if name in WITHOUT_SYNC:
            history, header = dict.fromkeys(releases, "sm..69"), "-"
        if not matters(kind, list(history.values())):
            continue
        if len(shapes(list(history.values()))) == 1:
            history = {v: "+" if s.startswith("(") else s for v, s in history.items()}
        changes, last = [], "?"
        for version, state in history.items():
            if state != last:
                changes.append(f"{version}={state}")
            last = state
        yield [name, kind, library, "-" if header == name else header, " ".join(changes)]
