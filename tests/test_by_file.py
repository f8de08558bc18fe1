"""`cuvet FILE` answers as the command that the file calls for."""

import gzip
import json

import pytest
from builders import fatbin, ptx_text
from harness import ROOT, cuvet
from packers import docker_files, tar, with_dist_info, zipped

T4 = ("--gpu", "T4", "--driver", "550")
LOG = b"RuntimeError: CUDA error: no kernel image is available for execution on the device\n"
LIST = b"Package Version\n------- -------\nnumpy   2.1.0\ntorch   2.11.0\n"
SNAPSHOT = b'{"snapshot":1,"gpus":[{"name":"Tesla T4"}],"driver":{"version":"550.54.14"}}\n'
LIBRARY = (ROOT / "samples/sm_89.so").read_bytes()
PTX = ptx_text(80)
PTX = PTX if isinstance(PTX, bytes) else PTX.encode()
EXPLAIN, CHECK, DOCTOR = ("explain",), ("check",), ("doctor", "--machine")

# A name that says nothing, unless it is the name that decides.
FILES = {
    "log": ("input", LOG, EXPLAIN),
    "clean log": ("input", b"all went well\n", EXPLAIN),
    "empty": ("input", b"", EXPLAIN),
    "compressed log": ("input", gzip.compress(LOG), EXPLAIN),
    "UTF-16 log": ("input", LOG.decode().encode("utf-16"), EXPLAIN),
    "notebook": ("input", json.dumps({"cells": [{"evalue": LOG.decode()}]}).encode(), EXPLAIN),
    "listing, then a message": ("input", LIST + b"\n" + LOG, EXPLAIN),
    "pins, then a message": ("input", b"torch==2.11.0\n" + LOG, EXPLAIN),
    "snapshot, then a message": ("input", b"My machine:\n" + SNAPSHOT + LOG, EXPLAIN),
    "listing": ("input", LIST, CHECK),
    "pins": ("input", b"torch==2.11.0\n", CHECK),
    "pins with a comment": ("input", b"# else " + LOG + b"torch==2.11.0\n", CHECK),
    "bare names": ("input", b"numpy\ntorch\n", CHECK),
    "Dockerfile": ("input", b"FROM python:3.12\nRUN pip install torch==2.11.0\n", CHECK),
    "malformed manifest": ("pyproject.toml", b"[project\n", CHECK),
    "library": ("input", LIBRARY, CHECK),
    "compressed library": ("input", gzip.compress(LIBRARY), CHECK),
    "fatbin": ("input", fatbin("sm_80"), CHECK),
    "PTX": ("input", PTX, CHECK),
    "wheel": ("input", zipped(with_dist_info({"planner/_C.so": LIBRARY})), CHECK),
    "compressed tar": ("input", gzip.compress(tar({"a.so": LIBRARY})), CHECK),
    "image": ("input", tar(docker_files({"a.so": LIBRARY})), CHECK),
    "cut off": ("input", gzip.compress(LIBRARY)[:200], CHECK),
    "empty wheel": ("a.whl", b"", CHECK),
    "LFS pointer": ("liba.so", b"version https://git-lfs.github.com/spec/v1\n", CHECK),
    "snapshot": ("input", SNAPSHOT, DOCTOR),
    "snapshot in a message": ("input", b"My machine:\n```\n" + SNAPSHOT + b"```\n", DOCTOR),
    "damaged snapshot": ("input", SNAPSHOT[:30], DOCTOR),
    "fleet": ("input", (ROOT / "docs/examples/nodes.jsonl").read_bytes(), DOCTOR),
    "Kubernetes": ("input", (ROOT / "docs/examples/nodes.json").read_bytes(), DOCTOR),
}


@pytest.mark.parametrize(("name", "content", "command"), FILES.values(), ids=FILES)
def test_one_file(tmp_path, name, content, command):
    (tmp_path / name).write_bytes(content)
    assert cuvet(name, *T4, cwd=tmp_path) == cuvet(*command, name, *T4, cwd=tmp_path)


@pytest.fixture
def folder(tmp_path):
    files = {"a.log": LOG, "b.log": LOG, "list.txt": LIST, "a.so": LIBRARY, "t4.json": SNAPSHOT}
    files |= {"dist/b.so": LIBRARY, "nodes/a.json": SNAPSHOT, "nodes/b.json": SNAPSHOT}
    files |= {"check": LOG, "train.py": b'print("no kernel image is available")\n'}
    files |= {"Makefile": b"a:\n\tnvcc a.cu\n", "a.cu": b"__global__ void f() {}\n"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("dist --gpu T4", "check dist --gpu T4"),
        ("--gpu T4 --json dist a.so", "check dist a.so --gpu T4 --json"),
        ("--gpu T4 -- a.so", "check a.so --gpu T4"),
        ("a.so list.txt --gpu T4", "check a.so list.txt --gpu T4"),
        ("a.so a.log gone.so --gpu T4", "check a.so a.log gone.so --gpu T4"),
        ("a.log b.log --format markdown", "explain a.log b.log --format markdown"),
        ("list.txt a.log", "explain list.txt a.log"),
        ("a.so t4.json", "check a.so --machine t4.json"),
        ("t4.json a.log", "explain a.log --machine t4.json"),
        ("a.so --machine t4.json", "check a.so --machine t4.json"),
        ("nodes", "doctor --machine nodes"),
        ("--machine t4.json", "doctor --machine t4.json"),
        ("Makefile --cuda 12.4 -D A=1 --gpu T4", "build Makefile --cuda 12.4 -D A=1 --gpu T4"),
        ("./check", "explain check"),
        ("-", "explain -"),
        ("/dev/stdin", "explain -"),
        ("a.log --help", "explain --help"),
    ],
)
def test_files_and_flags(folder, line, meant):
    run = cuvet(*line.split(), cwd=folder, stdin=LOG)
    assert run.out and run == cuvet(*meant.split(), cwd=folder, stdin=LOG)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["chek", "a.so"], "did you mean check?"),
        (["pik", "-r", "list.txt"], "did you mean pick?"),
        (["gone.so"], '"gone.so" is not a command or a file'),
        (["222"], "did you mean: cuvet explain 222"),
        (["no kernel image"], "did you mean: cuvet explain 'no kernel image'"),
        (["--gpu", "T4", "pick", "torch"], "the command comes before its options"),
        (["a.log", "--all"], "see cuvet explain --help"),
        (["a.so", "--drivr", "550"], "did you mean --driver?"),
        (["--drivr", "550", "a.so"], "did you mean --driver?"),
        (["train.py"], "cuvet run --"),
        (["check"], "check needs a file"),
    ],
)
def test_mistakes(folder, words, said):
    run = cuvet(*words, cwd=folder)
    assert (run.code, run.out) == (2, "") and said in run.err


def test_a_mistake_in_json(folder):
    assert cuvet("gone.so", "--json", cwd=folder).codes == ["bad-input"]
