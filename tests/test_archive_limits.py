"""Bombs, absurd numbers and cut-off archives get a message and exit 2, under a cap."""

import bz2
import gzip
import json
import random
import resource
import struct
import zipfile

import pytest
from harness import cuvet
from packers import Link, compress, conda, digest, header, save, tar, zipped
from test_archives import GOOD, H100, PACKERS, outcomes
from test_bad_input import capped, refusal

MB = 1 << 20
ZEROS = gzip.compress(bytes(16 * MB))  # gzip streams can be joined end to end


def test_a_member_that_promises_too_much(tmp_path):
    for size in (2 << 30, 1 << 50):
        data = gzip.compress(header("x.so", size)) + ZEROS * 8
        assert "limit" in refusal(save(tmp_path / "a.tar.gz", data))


def test_many_members_that_add_up(tmp_path):
    data = (gzip.compress(header("data", 64 * MB)) + ZEROS * 4) * 200
    small = gzip.compress(data)
    assert "unpacks to more than 1.0 GB" in refusal(save(tmp_path / "a.tar.gz.gz", small))


def test_zeros_alone(tmp_path):
    assert "neither" in refusal(save(tmp_path / "a.gz", ZEROS * 640))
    assert "zeros" in refusal(save(tmp_path / "a.tar.bz2", bz2.compress(bytes(8 * MB)) * 9999))


def test_a_binary_without_end(tmp_path):
    data = gzip.compress(gzip.compress(GOOD) + ZEROS * 640)
    assert "unpacks to more than" in refusal(save(tmp_path / "x.so.gz", data))


def test_a_zip_whose_sizes_are_absurd_or_untrue(tmp_path):
    whole = zipped({"x.so": GOOD})
    true = struct.pack("<I", len(GOOD))
    for size, words in ((0xF0000000, "limit"), (100, "damaged")):
        data = whole.replace(true, struct.pack("<I", size))
        assert words in refusal(save(tmp_path / "a.zip", data))


def test_a_zip_of_zips_of_bombs(tmp_path):
    data = gzip.compress(header("data", 256 * MB)) + ZEROS * 16 + gzip.compress(bytes(1024))
    name = "a.tar.gz"
    for _ in range(4):
        data, name = zipped({f"{i}{name}": data for i in range(16)}), "a.zip"
    assert "limit" in refusal(save(tmp_path / name, data))


def test_nesting(tmp_path):
    data = zipped({"x.so": GOOD})
    for _ in range(7):
        data = zipped({"a.zip": data})
    assert outcomes(save(tmp_path / "a.zip", data)) == (0, {"!/a.zip" * 7 + "!/x.so": "native"})
    assert "nested more than 8" in refusal(save(tmp_path / "a.zip", zipped({"a.zip": data})))
    thrice = gzip.compress(gzip.compress(gzip.compress(GOOD)))
    assert "more than twice" in refusal(save(tmp_path / "a.gz", thrice))


def test_too_many_members(tmp_path):
    data = gzip.compress(header("a", 0) * 10000) * 300
    assert "members, the limit" in refusal(save(tmp_path / "a.tgz", gzip.compress(data)))


def test_absurd_names_and_links(tmp_path):
    assert "name is longer" in refusal(save(tmp_path / "a.tar", tar({"a/" * 9999: b""})))
    deep = gzip.compress(header("a/" * 2000 + "a", 0) * 1000) * 100
    assert "limit" in refusal(save(tmp_path / "a.tgz", deep))
    chain = {str(i): Link("./" * 2000 + str(i + 1)) for i in range(39)}
    walks = {f"0/{i}": b"" for i in range(999)}
    assert "limit" in refusal(save(tmp_path / "a.tar", tar({**chain, **walks})))


def test_an_image_with_absurd_counts(tmp_path):
    layer = tar({"x.so": GOOD})
    name = f"{digest(layer)}.tar"
    for manifest in ([{"Layers": [name] * 9999}], [{"Layers": [name]}] * 9999):
        files = {name: layer, "manifest.json": json.dumps(manifest).encode()}
        assert "limit" in refusal(save(tmp_path / "a.tar", tar(files)))


@pytest.mark.parametrize("name", PACKERS)
def test_a_cut_off_archive_never_passes(tmp_path, name):
    noise = random.Random(1).randbytes(3000)
    files = {"x.so": GOOD, "a.py": noise, "noise": noise}
    whole = PACKERS[name](files)
    # What follows the blocks that end a plain tar is only padding.
    end = len(whole.rstrip(b"\0")) if name.endswith(".tar") else len(whole) - 2
    # compress(1) marks no end, so there too it is the tar's that counts.
    end = len(compress(tar(files).rstrip(b"\0"))) if name.endswith(".Z") else end
    between = [512 + len(GOOD) + -len(GOOD) % 512] * name.endswith(".tar")
    for length in [0, 3, 100, end, *between, *random.Random(2).sample(range(end), 8)]:
        assert refusal(save(tmp_path / name, whole[:length]))


def test_damage_inside(tmp_path):
    stored = bytearray(zipped({"x.so": GOOD}, zipfile.ZIP_STORED))
    stored[len(GOOD) // 2] ^= 1
    assert "in its member x.so" in refusal(save(tmp_path / "a.whl", stored))
    wrong = conda({"x.so": GOOD}).replace(b"pkg-", b"pkx-")
    assert "missing" in refusal(save(tmp_path / "a.conda", wrong))
    assert "not a package" in refusal(save(tmp_path / "a.whl", b"<html>404</html>"))
    cut = save(tmp_path / "a.whl", zipped({"x.so": GOOD[:999], "y.so": GOOD}))
    code, found = outcomes(cut)
    assert (code, "cut off" in found["!/x.so"], found["!/y.so"]) == (2, True, "native")


def test_no_room_for_a_temporary_file(tmp_path):
    def small_files():
        capped()
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    # Not even among test data, where a broken archive is passed over.
    save(tmp_path / "tests/a.whl", zipped({"x.so": GOOD}))
    for options in ({"preexec_fn": small_files}, {"env": {"TMPDIR": tmp_path / "absent"}}):
        run = cuvet("check", tmp_path, *H100, **options)
        assert run.code == 2
        assert "a temporary file cannot be written" in run.out
        assert "set TMPDIR" in run.out
