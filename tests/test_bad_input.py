"""Bad input gets a message and exit 2, never a crash, a hang or a pass."""

import os
import random
import resource
import shlex
import struct
import subprocess
import tarfile
import threading

import pytest
from builders import Venv, container, entry, fatbin, library, ptx_text
from harness import BUILD, CUVET, EMULATOR, ROOT, SPECIMENS, cuvet, environment
from packers import save, tar

H100 = ["--gpu=H100", "--driver=580"]
GOOD = SPECIMENS / "so/13.0-sm90.so"
# Sanitizers and emulators reserve more address space than the cap.
CAN_CAP = not EMULATOR and "CUVET_SANITIZE:STRING=\n" in (BUILD / "CMakeCache.txt").read_text()


def capped():
    if CAN_CAP:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def refusal(path):
    """Why `path` is refused, having checked that the good file beside it is still judged."""
    run = cuvet("check", "--json", path, GOOD, *H100, preexec_fn=capped)
    bad, good = run.json["files"]
    assert (run.code, run.json["verdict"], bad["results"]) == (2, "unknown", [])
    assert good["results"][0]["outcome"] == "native"
    assert run.findings[0]["message"].startswith(f"{path}: ")
    return bad["error"]


def test_what_is_not_a_regular_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "empty").touch()
    assert "No such file" in refusal(tmp_path / "absent")
    assert "FIFO" in refusal(tmp_path / "fifo")
    assert "device" in refusal("/dev/zero")
    assert "symbolic links" in refusal(tmp_path / "loop")
    assert "empty" in refusal(tmp_path / "empty")
    assert "not an ELF file" in refusal(ROOT / "LICENSE")


@pytest.mark.parametrize(
    "name",
    [
        "so/12.9-sm90a-stripped.so",
        "exe/13.0-sm90_ptx90-shared",
        "object/13.0-sm90.o",
        "object/13.0-two-units-sm90-and-sm80.a",
        "fatbin/13.0-sm90_ptx90.fatbin",
        "cubin/13.0-sm90.cubin",
        "cubin/12.4-sm90.cubin",
    ],
)
def test_no_cut_off_file_works(tmp_path, name):
    data = (SPECIMENS / name).read_bytes()
    cuts = {1, 10, 63, len(data) - 2, *random.Random(1).sample(range(9, len(data) - 2), 60)}
    for cut in cuts:
        (tmp_path / str(cut)).write_bytes(data[:cut])
    files = cuvet("check", "--json", *(tmp_path / str(cut) for cut in cuts), *H100).json["files"]
    assert len(files) == len(cuts)
    assert [file["path"] for file in files if "error" not in file] == []


def zstd_of_zeros(size):
    """A frame of run-length blocks."""
    block = struct.pack("<I", 131072 << 3 | 2)[:3] + b"\0"
    return b"\x28\xb5\x2f\xfd\x00\x38" + block * (size // 131072) + b"\x01\0\0"


def spoiled(name, at, data):
    whole = (SPECIMENS / name).read_bytes()
    return whole[:at] + data + whole[at + len(data) :]


DAMAGE = {
    "container size": lambda: spoiled("fatbin/13.0-sm90.fatbin", 8, b"\xff" * 8),
    "header size of zero": lambda: spoiled("fatbin/13.0-sm90.fatbin", 20, bytes(4)),
    "payload size": lambda: spoiled("fatbin/13.0-sm90.fatbin", 24, b"\xff" * 8),
    "zstd payload": lambda: spoiled("fatbin/13.0-ptx90.fatbin", 110, bytes(200)),
    "lz4 payload": lambda: spoiled(
        "fatbin/12.4-sm90_ptx90-compress-all.fatbin", 150, b"\xff" * 400
    ),
    "fatbin section": lambda: spoiled("so/13.0-sm80_ptx80.so", 0x2738, b"XXXX"),
    "section count": lambda: spoiled("so/13.0-sm90.so", 60, b"\xff\xfe"),
    "bomb": lambda: container(entry(1, 90, zstd_of_zeros(1 << 33), 0x8000, (8, 0), 1 << 33)),
    "absurd unpacked size": lambda: container(entry(2, 90, b"\x10x", 0x2000, size=1 << 62)),
    "too many entries": lambda: container(entry(8, 90, b"") * 1_000_001),
    "cut-off PTX": lambda: ptx_text(90)[:-4],
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage(tmp_path, kind):
    (tmp_path / "k").write_bytes(DAMAGE[kind]())
    assert any(word in refusal(tmp_path / "k") for word in ("damaged", "cut off", "limit"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b"\n/* a title */\n" + b"// licence\n" * 2000 + text.replace(b" ", b" \t"),
    ],
)
def test_ptx_as_people_save_it(tmp_path, change):
    (tmp_path / "K.PTX").write_bytes(change(ptx_text(90, "9.2")))
    assert cuvet("check", "--json", tmp_path, *H100).codes == ["ptx-too-new"]


def test_a_damaged_library_in_a_folder_is_reported_and_other_files_are_not(tmp_path):
    (tmp_path / "libk.so.1").write_bytes(bytes(100))
    (tmp_path / "libc.so").write_text("/* GNU ld script */\n")
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "device.ltoir.fatbin").write_bytes(bytes.fromhex("ed434e7f0140025d") + bytes(100))
    os.mkfifo(tmp_path / "fifo.so")
    run = cuvet("check", "--json", tmp_path, *H100)
    assert (run.code, [file["path"] for file in run.json["files"]]) == (
        2,
        [f"{tmp_path}/libk.so.1"],
    )


def test_each_file_once_despite_links(tmp_path):
    real = tmp_path / "top/lib/z.fatbin"
    real.parent.mkdir(parents=True)
    real.write_bytes(fatbin("sm_90"))
    (tmp_path / "outside.fatbin").write_bytes(fatbin("sm_80"))
    for name, target in (
        ("a.fatbin", real),
        ("self", "."),
        ("up", "../.."),
        ("x", "x"),
        ("../alias", "lib"),
    ):
        (real.parent / name).symlink_to(target)
    run = cuvet("check", "--json", tmp_path / "top", tmp_path / "top", *H100)
    assert [file["path"] for file in run.json["files"]] == [str(real)]


def test_an_unreadable_folder(tmp_path):
    (tmp_path / "locked").mkdir(mode=0)
    # Root reads anything, unless it gives up that capability.
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run(
        [*drop, *CUVET, "check", tmp_path, *H100], capture_output=True, env=environment()
    )
    (tmp_path / "locked").chmod(0o700)
    assert done.returncode == 2
    assert b"locked: the folder cannot be read: Permission denied" in done.stdout


def test_a_file_that_shrinks_while_it_is_read(tmp_path):
    path, whole = tmp_path / "k.fatbin", fatbin("sm_80 " * 3000)
    stop = threading.Event()

    def churn():
        with path.open("r+b", buffering=0) as file:
            while not stop.is_set():
                file.truncate(len(whole) // 2)
                os.pwrite(file.fileno(), whole, 0)

    path.write_bytes(whole)
    thread = threading.Thread(target=churn)
    thread.start()
    try:
        assert {cuvet("check", path, *H100).code for _ in range(20)} <= {1, 2}
    finally:
        stop.set()
        thread.join()


def test_output_that_cannot_be_written():
    reader, closed_pipe = os.pipe()
    os.close(reader)
    for fd, why in (
        (os.open("/dev/full", os.O_WRONLY), b"No space"),
        (closed_pipe, b"Broken pipe"),
    ):
        done = subprocess.run(
            [*CUVET, "check", GOOD, *H100], stdout=fd, stderr=subprocess.PIPE, env=environment()
        )
        os.close(fd)
        assert done.returncode == 2
        assert why in done.stderr


def test_names_stay_text(tmp_path):
    name = "a\x1b[2J'\"$(touch x)`b`\n\u202e"
    venv = Venv(tmp_path / name)
    venv.extension("ext", fatbin("sm_80"), venv.torch())
    (tmp_path / os.fsdecode(b"\xff.fatbin")).write_bytes(fatbin("sm_80"))
    text = cuvet("check", tmp_path, *H100).out
    assert not set(text) & set("\x1b\u202e")
    assert "\\xff.fatbin" in text
    commands = [
        fix["command"]
        for found in cuvet("check", "--json", tmp_path, *H100).findings
        for fix in found["fixes"]
    ]
    (command,) = [command for command in commands if "pip" in command]
    shell = subprocess.run(
        ["bash", "-c", f"printf '%s\\0' {command}"], capture_output=True, cwd=tmp_path
    )
    assert shell.stdout.decode().split("\0")[1] == f"{venv.root}/bin/python"
    assert not (tmp_path / "x").exists()


def test_a_refused_allocation_does_not_end_the_reading(tmp_path):
    huge_dictionary = b"\x5d\0\0\0\xf0" + b"\xff" * 8 + b"\1" * 40
    files = {"a.tar.lzma": huge_dictionary, "cut\udcc3": b"", "x.so": GOOD.read_bytes()}
    path = save(tmp_path / "a.tar", tar(files, tarfile.GNU_FORMAT))
    run = cuvet("check", "--json", path, *H100, preexec_fn=capped)
    assert run.code == 2 and run.json["files"][-1]["results"][0]["outcome"] == "native"


def test_a_file_is_never_loaded(tmp_path, machine):
    source = f"""#include <stdio.h>
        __attribute__((constructor)) void f(void) {{ fopen("{tmp_path}/ran", "w"); }}"""
    path = library(tmp_path / "libk.so", fatbin("sm_90"), source=source)
    assert (
        machine.healthy().cuvet("check", "--json", path).json["files"][0]["results"][0]["outcome"]
        == "native"
    )
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "target", sorted(path.name for path in (ROOT / "tests/fuzz/finds").glob("*"))
)
def test_what_the_fuzzers_found(target):
    finds = sorted((ROOT / "tests/fuzz/finds" / target).iterdir())
    done = subprocess.run(
        [*EMULATOR, BUILD / f"tests/fuzz_{target}", *finds], env=environment(), timeout=60
    )
    assert done.returncode == 0, shlex.join(map(str, finds))
