"""What one release's headers have: a kind, a header and a state for each name."""

import ast
import functools
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from api_maker.declarations import TOKEN, Declared, Scanner, Tokens, without_comments

ARCHS = [50, 53, 60, 61, 70, 72, 75, 80, 89, 90, 100]
DEVICE_HEADERS = [
    "cuda_runtime.h",
    "cuda_fp16.h",
    "cuda_bf16.h",
    "mma.h",
    "cooperative_groups.h",
    "cuda_pipeline_primitives.h",
    "cuda_awbarrier_primitives.h",
]
LIBCUDACXX = ["atomic", "barrier", "latch", "semaphore", "pipeline"]
# One header that stands for all in its folder.
FOLDERS = {"thrust/": "thrust/pair.h", "cub/": "cub/util_type.cuh", "cuda/": "cuda/std/cstddef"}
ABSENT_HEADERS = ["GL/gl.h", "EGL/egl.h", "EGL/eglext.h", "vdpau/vdpau.h", "CL/cl.h"]
INTERNAL = re.compile(r"(^|/|::)(detail|details|internal|impl|__\w+|system|cuda_cub)(/|::)")
VERSION_MACRO = re.compile(r"(?!_)\w+_(VERSION|MAJOR|MINOR)$")
OVERLOAD = re.compile(
    r"(\w+)\s*\(\s*(?:const\s+)?(double|__half2?|__nv_bfloat162?|float[24])\s*[\w*&]"
)
INTEGERS = frozenset(["int", "unsigned", "long", "short", "size_t", "CUdevice"])


@dataclass
class Release:
    names: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)  # all that its text holds, declared or not
    inline: set[str] = field(default_factory=set)


@functools.cache
def system_folders() -> list[str]:
    said = subprocess.run(
        ["g++", "-E", "-v", "-xc++", "/dev/null"], capture_output=True, text=True, check=True
    ).stderr
    return [f for f in re.findall(r"^ (/\S+)$", said, re.MULTILINE) if "/usr/local" not in f]


def preprocess(include: Path, headers: list[str], *flags: str) -> tuple[str, str]:
    """As nvcc would for the host. Gives the text with its macros, and the errors."""
    major, minor = include.parent.name.split(".")
    macros = ["__CUDACC__", "__NVCC__", f"__CUDACC_VER_MAJOR__={major}", "__CUDA_ARCH_LIST__=800"]
    macros += [f"__CUDACC_VER_MINOR__={minor}", "__CUDACC_VER_BUILD__=1"]
    with tempfile.TemporaryDirectory() as stubs:
        for header in ABSENT_HEADERS:
            Path(stubs, header).parent.mkdir(exist_ok=True)
            Path(stubs, header).touch()
        line = ["g++", "-E", "-dD", "-w", "-xc++", "-nostdinc", f"-I{include}", f"-I{include}/cccl"]
        line += [f"-isystem{folder}" for folder in [*system_folders(), stubs]]
        line += [*(f"-D{macro}" for macro in macros), "-std=c++17", *flags, "-"]
        source = "".join(f"#if __has_include(<{h}>)\n#include <{h}>\n#endif\n" for h in headers)
        done = subprocess.run(line, input=source.encode(), capture_output=True, check=False)
    return done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")


def own_parts(text: str, include: Path) -> list[tuple[str, str]]:
    """The pieces of preprocessed text that come from under `include`, each with its header."""
    pieces = re.split(r'^# \d+ "([^"]*)".*\n', text, flags=re.MULTILINE)
    return [
        (re.sub(r"^/+(cccl/)?", "", path.removeprefix(str(include))), piece)
        for path, piece in zip(pieces[1::2], pieces[2::2], strict=True)
        if path.startswith(str(include))
    ]


def scan(parts: list[tuple[str, str]]) -> tuple[Scanner, dict[str, tuple[str, str]]]:
    """Also gives each macro's header and body."""
    tokens: Tokens = []
    macros: dict[str, tuple[str, str]] = {}
    for header, piece in parts:
        for verb, name, body in re.findall(r"^\s*#\s*(define|undef) +(\w+)(.*)", piece, re.M):
            if verb == "define":
                macros[name] = header, body.strip()
            else:
                macros.pop(name, None)
        tokens += ["\0" + header, *TOKEN.findall(re.sub(r"^\s*#.*", "", piece, flags=re.M))]
    return Scanner(tokens), macros


def parameter_class(parameter: Tokens, records: set[str]) -> str:
    words = parameter[: parameter.index("=")] if "=" in parameter else parameter
    if {"*", "&", "["} & set(words):
        return "."
    return "s" if records & set(words[:-1] or words) else "i" if INTEGERS & set(words) else "."


def signatures(function: Declared, records: set[str]) -> str:
    """Each overload's parameters, as docs/data.md spells them."""
    spelt = set()
    for parameters in function.overloads:
        letters = "".join(parameter_class(parameter, records) for parameter in parameters)
        needed = next((i for i, p in enumerate(parameters) if "=" in p), len(parameters))
        spelt.add(letters[:needed] + ("?" + letters[needed:] if letters[needed:] else ""))
    return "(" + "|".join(sorted(spelt)) + ")"


def number(node: ast.expr, macros: dict[str, tuple[str, str]]) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.Name) and node.id in macros:
        return number(ast.parse(macros[node.id][1], mode="eval").body, macros)
    if isinstance(node, ast.BinOp):
        a, b = number(node.left, macros), number(node.right, macros)
        results = {ast.Add: a + b, ast.Mult: a * b, ast.Div: a // (b or 1), ast.Mod: a % (b or 1)}
        for operator, result in results.items():
            if isinstance(node.op, operator):
                return result
    raise SyntaxError


def macro_state(name: str, macros: dict[str, tuple[str, str]]) -> str:
    try:
        return f"#{number(ast.Name(name), macros)}" if VERSION_MACRO.match(name) else "+"
    except (SyntaxError, RecursionError):
        return "+"


def add_declared(release: Release, parts: list[tuple[str, str]]) -> None:
    scanner, macros = scan(parts)
    for name, found in scanner.found.items():
        if INTERNAL.search(name):
            continue
        state = "+"
        if found.kind == "function" and "::" not in name and not name.startswith("__"):
            state = signatures(found, {n for n in scanner.records if len(n) > 2})
        release.names.setdefault(name, (found.kind, found.header, state))
        if found.inline:
            release.inline.add(name)
    for name, (header, body) in macros.items():
        # cuda.h gives most functions their present names so: #define cuCtxCreate cuCtxCreate_v4.
        alias = re.fullmatch(r"(?:__CUDA\w*\()?(\w+)\)?", body)
        meant = release.names.get(alias[1]) if alias else None
        release.inline.add(name)
        if meant and meant[0] == "function":
            release.names[name] = meant
        elif body and not name.startswith("_"):
            release.names.setdefault(name, ("macro", header, macro_state(name, macros)))


def span(archs: list[int]) -> str:
    above = [arch for arch in ARCHS if arch > archs[-1]]
    return f"sm{archs[0] if archs[0] > ARCHS[0] else ''}..{above[0] - 1 if above else ''}"


def add_targets(release: Release, include: Path) -> None:
    """A name, or an overload such as atomicAdd(double), that only some targets' passes see."""
    seen: dict[str, list[int]] = {}
    for arch in ARCHS:
        text = preprocess(include, DEVICE_HEADERS, f"-D__CUDA_ARCH__={arch}0")[0]
        parts = own_parts(text, include)
        if arch in (ARCHS[0], ARCHS[-1]):
            add_declared(release, parts)
        code = re.sub(r'^#.*|"[^"\n]*"', "", "".join(piece for _, piece in parts), flags=re.M)
        words = {*re.findall(r"\w+", code), *re.findall(r"^#define (\w+)", text, re.M)}
        for word in words | {f"{name}({first})" for name, first in OVERLOAD.findall(code)}:
            seen.setdefault(word, []).append(arch)
    for name, (kind, header, _) in list(release.names.items()):
        archs = seen.get(name.rpartition("::")[2], ARCHS)
        if archs != ARCHS and kind not in ("macro", "member") and header != "nv/target":
            release.names[name] = kind, header, span(archs)
    for word, archs in seen.items():
        name = word.partition("(")[0]
        if "(" in word and name in release.names:
            state = "+" if archs in (ARCHS, seen[name]) else span(archs)
            release.names[word] = "overload", release.names[name][1], state


def refuses(include: Path, header: str, *flags: str) -> bool:
    errors = preprocess(include, ["cuda_runtime.h", header], *flags)[1]
    return bool(re.search(r"#error.*(C\+\+ ?\d\d|sm_\d\d)", errors))


def add_header_needs(release: Release, include: Path) -> None:
    for folder, header in FOLDERS.items():
        least = next((s for s in (11, 14) if not refuses(include, header, f"-std=c++{s}")), 17)
        needs = [f"c++{least}"] * (least > 11) + ["cccl"] * (include / "cccl" / folder).exists()
        release.names[folder] = "folder", folder, ",".join(needs) or "+"
    for header in (f"cuda/{std}{name}" for name in LIBCUDACXX for std in ("", "std/")):
        if header in release.names:
            flags = ((a, [f"-D__CUDA_ARCH__={a}0", f"-D__CUDA_ARCH_LIST__={a}0"]) for a in (50, 60))
            least = next((a for a, more in flags if not refuses(include, header, *more)), 70)
            release.names[header] = "header", header, f"sm{least}.." if least > 50 else "+"


def read_release(library: str, include: Path) -> Release:
    release = Release()
    files = {
        re.sub(r"^cccl/", "", str(path.relative_to(include))): path
        for path in sorted(include.rglob("*"))
        if path.is_file()
    }
    for header in files:
        release.names[header] = "header", header, "+"
    if library != "cuda":
        # These are read as they stand, as they need headers that do not come with them.
        parts = [
            (header, without_comments(path.read_text(errors="replace")).replace("\\\n", " "))
            for header, path in files.items()
            if re.match(r"(ATen|c10|TH\w*|torch)/|cudnn|Nv", header)
            and not re.match(r"ATen/ops/.*_(native|dispatch|ops|meta)\.h", header)
        ]
        for part in parts:
            release.words.update(re.findall(r"\w+", part[1]))
            if library != "torch" or is_public_torch(part[0]):
                add_declared(release, [part])
            least = re.search(r"#error.*C\+\+(\d\d)", part[1]) if library == "torch" else None
            if least and part[0] in ("ATen/ATen.h", "c10/util/C++17.h"):
                for folder in ("ATen/", "torch/"):
                    release.names.setdefault(folder, ("folder", folder, f"c++{least[1]}"))
        return release
    top = [
        h
        for h in files
        if re.fullmatch(r"(cu|nv(?!Tools|perf)|npp|mma|coop|math_con)(?!pti)\w*\.h", h)
    ]
    wanted = ["cuda_runtime.h", "cublas_v2.h", *top, "cub/cub.cuh"]
    wanted += [
        h for h in files if re.fullmatch(r"(thrust/(iterator/)?|cub/iterator/)\w+\.c?u?h", h)
    ]
    text, errors = preprocess(include, wanted)
    if "fatal error" in errors:
        raise RuntimeError(f"{include}: {errors[errors.index('fatal error') :][:200]}")
    parts = own_parts(text, include)
    add_declared(release, [part for part in parts if not part[0].startswith(("cuda/", "nv/"))])
    macros = scan([part for part in parts if part[0].endswith("version.h")])[1]
    for name in filter(VERSION_MACRO.match, macros):
        release.names[name] = "macro", macros[name][0], macro_state(name, macros)
    release.words.update(re.findall(r"\w+", text))
    add_targets(release, include)
    add_header_needs(release, include)
    return release


def is_public_torch(header: str) -> bool:
    return bool(re.fullmatch(r"(ATen(/cuda|/core)?|c10/\w+|THC?|torch)/\w+\.(h|cuh|hpp)", header))
