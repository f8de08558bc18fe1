"""What each folder of src/ may include and call. docs/architecture.md has the map."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from harness import BUILD, EMULATOR, ROOT

SRC = ROOT / "src"
# A folder may include itself, these, and all that they may.
STANDS_ON = {
    "base": [],
    "facts": ["base"],
    "model": ["facts"],
    "rules": ["model"],
    "solve": ["rules"],
    "query": ["solve"],
    "read": ["model"],
    "os": ["read"],
    "render": ["model"],
    "api": ["query", "os", "render"],
}
CLI_INCLUDES = {"cli", "base", "os"}
PORTABLE = ["base", "facts", "model", "read", "rules", "solve", "query", "render"]

# All that portable code may call outside cuvet: what only computes. The list says what is allowed
# because the C library has too many ways to reach the system to list those.
PURE = re.compile(
    r"""mem(r?chr|cmp|p?cpy|mem|move|set)
    | str(n?len|n?cmp|n?casecmp|r?chr|chrnul|c?spn|pbrk|str|casestr|sep|tok_r|n?cpy|n?cat
        |n?dup|verscmp|to(u?ll?|[iu]max|d)) | stpn?cpy | bcmp | rawmemchr | fnmatch
    | (m|c|re)alloc | free | qsort(_r)? | bsearch | abort | (l|ll)?abs | v?(sn|as)printf | v?sscanf
    | is(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit) | to(low|upp)er
    | ctype_\w+_loc | errno_location | _?(sig)?(set|long)jmp
    | ceil | floor | l?round | log(2|10)? | exp | pow | sqrt | fabs | fmin | fmax
    | json_(object|tokener)_(?!\w*(file|fd))\w+ | pcre2_\w+ | ZSTD_\w+ | LZ4_\w+
    | yaml_(?!\w*file)\w+ | sqfs_(?!open_file)\w+ | nettle_(sha256|base16)_\w+
    | gelf_\w+ | elf_(?!begin)\w+ | archive_(?!\w*(disk|open_f|program|write|extract))\w+""",
    re.X,
)
# What the compiler itself adds.
RUNTIME = re.compile(
    r"_GLOBAL_OFFSET_TABLE_|\.TOC\.|__(stack_chk|tls_get|cpu_|aarch64_|gcov|llvm_|popcount|start_"
    r"|stop_|(a|t|m|ub)san_|sanitizer_|sancov_)\w*"
)
PRINTING = {"printf", "vprintf", "puts", "putchar", "perror", "exit", "stdout", "stderr"}
# Says why it aborts, on standard error.
FATAL = "base/fatal.c"


def folder(path):
    return path.split("/")[0]


def without_comments(code):
    token = r"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    return re.sub(token, lambda found: found[1] or " ", code, flags=re.S)


CODE = {
    path.relative_to(SRC).as_posix(): without_comments(path.read_text())
    for path in sorted(SRC.rglob("*.[ch]"))
}
INCLUDES = {path: re.findall(r'^\s*#\s*include "(.+)"', code, re.M) for path, code in CODE.items()}


def reachable(layer):
    return {layer}.union(*map(reachable, STANDS_ON[layer]))


def may_include(path, header):
    if header == "cuvet.h":
        return folder(path) in ("api", "cli")
    if folder(path) == "cli":
        return folder(header) in CLI_INCLUDES
    own, other = Path(path).parent, Path(header).parent
    if folder(path) == folder(header) == "rules" and len(own.parts) > 1:
        return other.parts[1:2] in ((), ("load",), own.parts[1:2])
    return folder(header) in reachable(folder(path))


def find_cycle(includes):
    """x.c and x.h count as one module."""
    uses = defaultdict(set)
    for path, headers in includes.items():
        uses[path[:-2]] |= {header[:-2] for header in headers} - {path[:-2]}
    cleared = set()

    def visit(module, trail):
        if module in trail:
            return [*trail[trail.index(module) :], module]
        for other in () if module in cleared else sorted(uses[module]):
            cycle = visit(other, [*trail, module])
            if cycle:
                return cycle
        cleared.add(module)
        return None

    return next(filter(None, (visit(module, []) for module in sorted(uses))), None)


def defined_types(code):
    """Tags and typedef names are different things to C, but not to a reader."""
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'', "0", code)
    tags = re.findall(r"\b(?:struct|union|enum)\s+(\w+)\s*\{", code)
    while re.search(r"\{[^{}]*\}", code):
        code = re.sub(r"\{[^{}]*\}", " ", code)
    aliases = [
        re.search(r"\(\s*\*\s*(\w+)\s*\)\s*\(", text) or re.search(r"(\w+)\s*(?:[(\[]|$)", text)
        for text in re.findall(r"\btypedef\s+(?:LIST\((?:[^()]|\([^()]*\))*\))?([^;]+);", code)
    ]
    return {*tags, *(found[1] for found in aliases)}


@pytest.fixture(scope="module")
def symbols():
    """For each source, what it defines and what it calls."""
    if EMULATOR:
        pytest.skip("needs this processor's nm")
    elsewhere = ("cli/", "os/web/")
    paths = [
        f"src/{path}" for path in CODE if path.endswith(".c") and not path.startswith(elsewhere)
    ]
    listing = subprocess.check_output(
        [
            "nm",
            "-APg",
            "embedded.c.o",
            "catalogue.c.o",
            "apis.c.o",
            *(f"{path}.o" for path in paths),
        ],
        cwd=BUILD / "CMakeFiles/cuvet_core.dir",
        text=True,
    )
    defines, calls = defaultdict(set), defaultdict(set)
    for path, name, kind in re.findall(r"^(?:src/)?(\S+)\.o: (\S+) (\w)", listing, re.M):
        if kind not in "Uw":
            defines[path].add(name)
        elif not RUNTIME.fullmatch(name):
            # glibc's headers turn strtol into __isoc23_strtol, and memcpy into __memcpy_chk.
            calls[path].add(re.sub(r"^__(?:isoc\d\d_)?(\w+?)(?:_chk)?$", r"\1", name))
    assert "calloc" in calls["base/arena.c"]
    return defines, calls


def test_every_folder_has_its_place():
    assert {folder(path) for path in CODE} - {*STANDS_ON, "cli"} == set()


def test_includes_follow_the_table():
    assert [
        (path, header)
        for path, headers in INCLUDES.items()
        for header in headers
        if not may_include(path, header)
    ] == []


def test_no_module_includes_another_in_a_circle():
    assert find_cycle(INCLUDES) is None


def test_no_type_name_is_defined_twice():
    places = defaultdict(list)
    for path, code in CODE.items():
        for name in defined_types(code):
            places[name].append(path)
    assert places["arena"] == places["strings"] == ["base/arena.h"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_portable_code_has_no_type_whose_width_differs_between_systems():
    """A long has 32 bits on Windows and in WebAssembly."""
    plain_long = r"(?<!long )\blong\b(?! long)|\b\d+[uU]?[lL]\b(?![lL])|\b(off|time)_t\b"
    code = {path: re.sub(r'"(?:\\.|[^"\\\n])*"', "0", text) for path, text in CODE.items()}
    assert [
        path for path in CODE if folder(path) in PORTABLE and re.search(plain_long, code[path])
    ] == []


def test_portable_code_makes_no_system_call(symbols):
    defines, calls = symbols
    portable = [path for path in CODE if folder(path) in PORTABLE]
    own = defines["embedded.c"].union(
        defines["catalogue.c"], defines["apis.c"], *(defines[path] for path in portable)
    )
    assert [
        (path, name)
        for path in portable
        for name in sorted(calls[path] - own)
        if not PURE.fullmatch(name) and path != FATAL
    ] == []


def test_the_library_neither_prints_nor_exits(symbols):
    _, calls = symbols
    assert {path for path, names in calls.items() if names & PRINTING} == {FATAL}


@pytest.mark.parametrize(
    ("path", "header", "allowed"),
    [
        ("facts/x.c", "model/y.h", False),
        ("read/log/x.c", "base/y.h", True),
        ("read/log/x.c", "os/linux/y.h", False),
        ("render/x.c", "rules/y.h", False),
        ("rules/links/x.c", "rules/links/y.h", True),
        ("rules/links/x.c", "rules/load/y.h", True),
        ("rules/links/x.c", "rules/y.h", True),
        ("rules/links/x.c", "rules/machine/y.h", False),
        ("rules/x.c", "rules/machine/y.h", True),
        ("query/x.c", "rules/links/y.h", True),
        ("query/x.c", "read/y.h", False),
        ("api/x.c", "read/y.h", True),
        ("api/x.c", "cli/y.h", False),
        ("cli/x.c", "cuvet.h", True),
        ("cli/x.c", "model/y.h", False),
        ("model/x.c", "cuvet.h", False),
        ("model/x.c", "../os/linux/y.h", False),
    ],
)
def test_the_table_of_includes(path, header, allowed):
    assert may_include(path, header) == allowed


def test_the_checks_see_what_they_look_for():
    assert find_cycle({"x.c": ["x.h", "y.h"], "y.c": ["y.h", "x.h"]}) == ["x", "y", "x"]
    code = """struct a { enum b { B } b; }; typedef LIST(struct x *) c; typedef void d(int n);
              typedef int (*e)(void); typedef struct { int n; } f; struct y *use(struct z z);"""
    assert defined_types(code) == set("abcdef")
    system = "open pread64 mmap stat getenv fork dlopen pthread_once clock_gettime time fopen"
    system += (
        " strftime elf_begin archive_read_open_fd json_object_from_file uselocale memfd_create"
    )
    assert [name for name in system.split() if PURE.fullmatch(name)] == []
