"""Images as clusters run them: enroot's squashfs and Apptainer's SIF."""

import os
import random
import shutil
import struct

import pytest
from builders import fatbin, library
from harness import cuvet
from packers import save, sif, squashed, tar, write, zipped
from test_archives import BAD, GOOD, H100, outcomes
from test_image_runtimes import compat
from test_images import OLD_CODE, judged

pytestmark = pytest.mark.skipif(not shutil.which("mksquashfs"), reason="needs squashfs-tools")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Files in whole blocks, in tails and with holes; text and noise make every kind of match."""
    folder = tmp_path_factory.mktemp("made") / "root"
    noise = random.Random(1)
    words = [noise.randbytes(noise.choice((2, 3, 5, 9, 40, 400))) for _ in range(900)]
    filler = b"".join(noise.choices(words, k=3000)) + noise.randbytes(9000) + bytes(300000)
    save(folder.parent / "filler", filler + bytes(-len(filler) % 8) + fatbin("sm_70"))
    source = f'__asm__(".section .rodata; .balign 8; .incbin \\"{folder.parent}/filler\\"; .text");'
    library(folder / "opt/libdeep.so", source=source)
    write(folder, {"opt/good.so": GOOD, "a/b/c/bad.so": BAD, "k.fatbin": fatbin("sm_90")})
    write(folder, {"w.whl": zipped({"x.so": BAD}), "empty": b"", "s.py": b"", "é.so": GOOD})
    os.link(folder / "opt/good.so", folder / "opt/same.so")
    (folder / "opt/link.so").symlink_to("good.so")
    os.mkfifo(folder / "pipe")
    return folder


def below(found):
    return {path.removeprefix("!"): outcome for path, outcome in found.items()}


@pytest.mark.parametrize(
    "options",
    [
        *(f"-comp {name}" for name in ("gzip", "lzo", "lz4", "xz", "zstd")),
        "-comp lzo -noD",
        "-comp lzo -Xalgorithm lzo1x_1 -b 1M",
        "-comp xz -b 4096",
        "-no-fragments -noI",
        "-always-use-fragments -noF -no-sparse",
    ],
)
def test_an_image_gets_the_verdict_of_its_folder(tmp_path, root, options):
    code, expected = outcomes(root)
    assert (code, expected["/opt/libdeep.so"], len(expected)) == (1, "fail", 6)
    data = squashed(root, *options.split())
    for path in (save(tmp_path / "a.sqsh", data), save(tmp_path / "a.sif", sif(data))):
        code, found = outcomes(path)
        assert (code, below(found)) == (1, expected)


@pytest.mark.parametrize("name", ["a.sqsh", "a.squashfs", "a.sif", "a.img", "image"])
def test_in_a_folder_or_an_archive(tmp_path, root, name):
    data = sif(squashed(root)) if name == "a.sif" else squashed(root)
    assert outcomes(write(tmp_path / "folder", {name: data}))[1][f"/{name}!/a/b/c/bad.so"] == "fail"
    assert outcomes(save(tmp_path / "all.tar", tar({name: data})))[0] == 1


def test_what_cannot_be_read_is_no_pass(tmp_path, root):
    data = squashed(root)
    used, inodes = struct.unpack_from("<Q16xQ", data, 40)
    for words, broken in (
        ("cut off", data[: used // 2]),
        ("cut off", data[:50]),
        ("cut off", sif(data)[:-5000]),
        ("damaged", data[:inodes] + bytes(len(data) - inodes)),
        ("damaged", data[:96] + bytes(inodes - 96) + data[inodes:]),
        ("version 4", data[:28] + b"\3" + data[29:]),
        ("encrypted", sif(data, system=5)),
        ("not squashfs", sif(data, system=2)),
        ("overlay", sif(data, others=[(0x4004, 4, b"x")])),
        ("OCI-SIF", sif(data, others=[(0x400A, 0, b"{}")])),
        ("start is damaged", bytes(4) + data[4:]),
    ):
        run = cuvet("check", write(tmp_path / "folder", {"a.sqsh": broken}), *H100)
        assert run.code == 2 and words in run.out, words


def test_damage_anywhere_is_survived(tmp_path):
    folder = write(tmp_path / "root", {"a/k.fatbin": fatbin("sm_70"), "b/c/x.so": GOOD})
    noise = random.Random(2)
    for options in (["-noI", "-noD", "-noF"], ["-comp", "lzo"]):
        data = squashed(folder, *options)
        used, inodes = struct.unpack_from("<Q16xQ", data, 40)
        for number in range(60):
            at = noise.choice((noise.randrange(4, 96), noise.randrange(inodes, used)))
            save(tmp_path / f"all/{number}.sqsh", data[:at] + noise.randbytes(1) + data[at + 1 :])
        assert cuvet("check", tmp_path / "all", *H100).code == 2


def test_a_folder_with_an_index_is_listed_whole(tmp_path):
    files = {f"many/{number:04}{'x' * 40}.fatbin": fatbin("sm_90") for number in range(600)}
    path = save(tmp_path / "a.sqsh", squashed(write(tmp_path / "root", files), "-no-duplicates"))
    assert below(outcomes(path)[1]) == {f"/{name}": "native" for name in files}


def test_an_inode_that_claims_too_much_is_damage(tmp_path):
    folder = write(tmp_path / "root", {"a.so": GOOD})
    os.link(folder / "a.so", folder / "b.so")
    (folder / "c.so").symlink_to("./a.so")
    data = squashed(folder, "-noI")
    inodes = struct.unpack_from("<Q", data, 64)[0]
    for true, false in (
        (struct.pack("<I6s", 6, b"./a.so"), struct.pack("<I6s", 4_000_000_000, b"./a.so")),
        (struct.pack("<Q", len(GOOD)), struct.pack("<Q", 1 << 47)),
    ):
        assert true in data[inodes:]
        path = save(tmp_path / "a.sqsh", data[:inodes] + data[inodes:].replace(true, false, 1))
        run = cuvet("check", path, *H100)
        assert run.code == 2 and "damaged" in run.out + run.err


def test_a_bomb_is_refused(tmp_path):
    with save(tmp_path / "root/huge.so", GOOD).open("r+b") as file:
        file.truncate(1200 << 20)
    run = cuvet("check", save(tmp_path / "a.sqsh", squashed(tmp_path / "root", "-b", "1M")), *H100)
    assert run.code == 2 and "the limit for an archive of its size" in run.out


def enroot(folder, *lines, files=OLD_CODE):
    text = "".join(f"{line}\n" for line in lines).encode()
    return save(
        folder / "a.sqsh", squashed(write(folder / "root", {**files, "etc/environment": text}))
    )


GPUS = ("NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_DRIVER_CAPABILITIES=compute,utility")
NEW = 'NVIDIA_REQUIRE_CUDA="cuda>=12.8"'


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ([*GPUS, NEW], ["driver-too-old"]),
        ([*GPUS, NEW, "NVIDIA_DISABLE_REQUIRE=false"], []),
        ([*GPUS, f"# {NEW}", "CUDA_VERSION=12.8.1"], []),
        ([*GPUS, "  NVIDIA_DRIVER_CAPABILITIES=utility"], ["no-driver"]),
        (["CUDA_FORCE_PTX_JIT='1'"], ["no-kernel-image"]),
    ],
)
def test_enroots_variables(tmp_path, lines, codes):
    assert judged(enroot(tmp_path, *lines), "H100", "550.54.14").codes == codes


def apptainer(folder, base, own="", files=OLD_CODE, cpu=b"02"):
    scripts = {"10-docker2singularity.sh": base, "90-environment.sh": own}
    env = {
        f".singularity.d/env/{name}": f"#!/bin/sh\n{text}\n".encode()
        for name, text in scripts.items()
    }
    return save(folder / "a.sif", sif(squashed(write(folder / "root", {**files, **env})), cpu))


def test_apptainer_tests_no_requirement_and_has_no_hook(tmp_path):
    base = 'export NVIDIA_REQUIRE_CUDA="${NVIDIA_REQUIRE_CUDA:-"cuda>=13.0"}"'
    assert judged(apptainer(tmp_path, base), "H100", "550.54.14").codes == []
    files = {name: data for name, data in compat(tmp_path).items() if isinstance(data, bytes)}
    files["x.so"] = BAD
    assert judged(apptainer(tmp_path, base, files=files), "A100", "535").codes == ["driver-too-old"]
    base = 'export CUDA="${CUDA:-"/usr/local/cuda"}"'
    own = "export LD_LIBRARY_PATH=$CUDA/compat:$LD_LIBRARY_PATH"
    assert judged(apptainer(tmp_path, base, own, files), "A100", "535").codes == []


def test_a_sif_states_its_processor(tmp_path):
    assert judged(apptainer(tmp_path, ""), "GH200", "580").codes == ["wrong-cpu"]
    assert judged(apptainer(tmp_path, "", cpu=b"04"), "GH200", "580").codes == []
