"""Running out of memory: the command exits, the library calls its handler, and Python raises."""

import resource
import signal
import subprocess
import sys
from collections import Counter

import pytest
from builders import container, entry
from harness import BUILD, CC, ROOT, SPECIMENS, cuvet
from test_library import PLAIN, TOO_NEW, run

pytestmark = pytest.mark.skipif(not PLAIN, reason="needs a native build with no sanitizer")
MESSAGE = "cuvet: out of memory\n"
# Lets the process grow by only so many megabytes.
LIMIT = """
import resource

def limit(megabytes):
    size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (size + (megabytes << 20), hard))
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A folder of files with 50,000 entries each, all of which are kept in memory."""
    folder = tmp_path_factory.mktemp("large")
    data = container(entry(8, 90, bytes(8)) * 50_000)
    for number in range(16):
        (folder / f"{number}.fatbin").write_bytes(data)
    return folder


def little_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))


def test_the_command_exits_2():
    done = cuvet("doctor", "--machine=-", stdin=b"x" * (64 << 20), preexec_fn=little_memory)
    assert (done.code, done.out, done.err) == (2, "", MESSAGE)


def test_a_macro_that_doubles_needs_little(tmp_path):
    (tmp_path / "Makefile").write_text("a.o: a.cu\n\tnvcc -c a.cu\n")
    (tmp_path / "a.cu").write_text(
        "#define E(a)\n#define D(a) D(E(a a)) D(E(a a))\n#if D(1)\n#endif\n"
        "void f() { cudaThreadSynchronize(); }\n"
    )
    words = ("build", "--json", tmp_path, "--cuda=13.0")
    done = cuvet(*words, env={"CUVET_THREADS": "1"}, preexec_fn=little_memory)
    assert done.codes[0] == "source-needs-patch"


@pytest.mark.parametrize(
    ("handler", "code"),
    [
        ("None", -signal.SIGABRT),
        ("handler(lambda: None)", -signal.SIGABRT),
        ("handler(lambda: os._exit(42))", 42),
    ],
)
def test_the_hosts_handler_is_called_or_else_it_aborts(handler, code):
    script = f"""{LIMIT}
import ctypes, os
lib, handler = ctypes.CDLL({str(BUILD / "libcuvet.so")!r}), ctypes.CFUNCTYPE(None)
lib.cuvet_context_new.restype = lib.cuvet_request_new.restype = ctypes.c_void_p
request = lib.cuvet_request_new(ctypes.c_void_p(lib.cuvet_context_new(b"")), b"doctor")
lib.cuvet_on_out_of_memory(kept := {handler})
lib.cuvet_abandon_call()
piece = bytes(1 << 20)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
limit(16)
for _ in range(200):
    lib.cuvet_request_feed(ctypes.c_void_p(request), b"machine", piece, ctypes.c_size_t(len(piece)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, MESSAGE)


def test_python_raises_and_goes_on(python, large):
    code = f"""{LIMIT}
import os
os.dup2(log := os.memfd_create("stderr"), 2)
before = cuvet.check(sys.argv[2], gpu="H100", driver=525)
limit(24)
refused(MemoryError, cuvet.check, sys.argv[1], gpu="H100")
refused(MemoryError, cuvet.ask, "doctor", feed={{"machine": [bytes(1 << 20)] * 200}})
assert cuvet.check(sys.argv[2], gpu="H100", driver=525).to_dict() == before.to_dict()
print(os.pread(log, len({MESSAGE!r}), 0).decode(), end="")
"""
    for threads in (1, 4):
        assert python(code, large, TOO_NEW, CUVET_THREADS=threads) == MESSAGE


@pytest.fixture(scope="module")
def starve(tmp_path_factory):
    program = tmp_path_factory.mktemp("starve") / "starve"
    words = [f"-I{ROOT}/include", ROOT / "tests/library/starve.c", BUILD / "libcuvet.so"]
    run(CC, *words, f"-Wl,-rpath,{BUILD}", "-o", program)
    return program


@pytest.mark.parametrize(
    "words",
    [
        ["check", SPECIMENS / "so", "--gpu=T4", "--driver=525", "--format=json"],
        ["diff", TOO_NEW, SPECIMENS / "so/12.0-sm80.so", "--gpu=H100", "--format=html"],
        ["explain", ROOT / "tests/logs/ptx-too-new.txt"],
        ["build", "--cuda=12.4", "--host=gcc-14"],
    ],
    ids=lambda words: words[0],
)
def test_a_failed_allocation_never_gives_a_wrong_answer(starve, words):
    endings = Counter(run(starve, "30", *words, CUVET_THREADS="3").split()[::2])
    assert endings["abandoned"] > 5 and set(endings) <= {"abandoned", "whole", "reported"}
