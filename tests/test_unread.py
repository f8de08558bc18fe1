"""What was not read is no pass, and what is whole stays silent."""

import bz2
import gzip
import json
import lzma
import random
import subprocess

import pytest
from builders import Venv, fatbin
from harness import cuvet
from packers import Layout, Link, config, digest, docker_files, save, tar, write, zipped

H100 = ("--gpu=H100", "--driver=580", "--json")
GOOD, BAD = fatbin("sm_90"), fatbin("sm_70")
FILES = {"a.fatbin": GOOD, "data": random.Random(1).randbytes(40000), "z.fatbin": BAD}
WHOLE = tar(FILES)
LAST = WHOLE.index(b"z.fatbin")
PACKED = {"plain": bytes, "gzip": gzip.compress}


def refusal(*paths):
    run = cuvet("check", *paths, *H100)
    assert (run.code, run.codes) == (2, ["bad-input"])
    return run.findings[0]["message"]


def passes(path):
    run = cuvet("check", path, *H100)
    return (run.code, run.codes) == (0, [])


@pytest.mark.parametrize("pack", PACKED.values(), ids=PACKED)
def test_a_tar_with_zeros_in_place_of_members(tmp_path, pack):
    holed = WHOLE[:LAST] + bytes(1024) + WHOLE[LAST:]
    longer = tar({"a.fatbin": GOOD, "more": b"", **FILES})
    unfinished = longer[: longer.index(b"more")].ljust(len(longer), b"\0")
    assert "ends in zeros" in refusal(save(tmp_path / "a.tar", pack(unfinished)))
    assert "more follows" in refusal(save(tmp_path / "a.tar", pack(holed)))


@pytest.mark.parametrize("blocks", [1, 20, 64, 126, 2048])
def test_the_padding_of_a_real_tar_is_no_damage(tmp_path, blocks):
    write(tmp_path, {"a.fatbin": GOOD})
    for flags, name in (("-cf", "a.tar"), ("-czf", "a.tgz")):
        subprocess.run(["tar", f"-b{blocks}", flags, name, "a.fatbin"], cwd=tmp_path, check=True)
        assert passes(tmp_path / name)


def docker(layer, name, pack=bytes, listed=True):
    text = config([], layers=[layer] * listed)
    manifest = [{"Config": f"{digest(text)}.json", "Layers": [name]}]
    stored = {f"{digest(text)}.json": text, "manifest.json": json.dumps(manifest).encode()}
    return lambda data: {name: pack(data), **stored}


def oci(layer, pack=bytes):
    layout = Layout()
    layout.manifests.append(layout.manifest([layout.blob(pack(layer), "layer.v1.tar")]))
    return lambda data: {**layout.files, f"blobs/sha256/{digest(pack(layer))}": pack(data)}


def stored_gzip(data):
    return gzip.compress(data, 0, mtime=0)


IMAGES = {
    "docker": lambda layer: docker(layer, f"{'1' * 64}/layer.tar"),
    "docker 25": lambda layer: docker(layer, f"blobs/sha256/{digest(layer)}", listed=False),
    "podman": lambda layer: docker(layer, f"{digest(layer)}.tar"),
    "crane": lambda layer: docker(layer, f"{'1' * 64}.tar.gz", gzip.compress),
    "oci": oci,
    "oci gzip": lambda layer: oci(layer, stored_gzip),
}
DAMAGE = {
    "zeros": bytes(len(WHOLE)),
    "cut between members": WHOLE[:LAST],
    "its last member zeroed": WHOLE[:LAST].ljust(len(WHOLE), b"\0"),
    "one byte": WHOLE[:9000] + bytes([WHOLE[9000] ^ 1]) + WHOLE[9001:],
}


@pytest.mark.parametrize("form", IMAGES)
@pytest.mark.parametrize("packed", [False, True])
def test_a_layer_has_the_digest_that_its_image_states(tmp_path, form, packed):
    def made(files):
        return save(tmp_path / "a.tar", tar(files)) if packed else write(tmp_path / "a", files)

    with_layer = IMAGES[form](WHOLE)
    assert cuvet("check", made(with_layer(WHOLE)), *H100).codes == ["no-kernel-image"]
    for data in DAMAGE.values():
        assert "its layer" in refusal(made(with_layer(data)))


@pytest.mark.parametrize("form", IMAGES)
def test_an_empty_layer_is_whole(tmp_path, form):
    assert passes(write(tmp_path, IMAGES[form](bytes(1024))(bytes(1024))))


def test_a_layer_with_no_ending_needs_its_digest(tmp_path):
    cut = WHOLE[:LAST]
    assert passes(write(tmp_path / "oci", oci(cut)(cut)))
    unlisted = docker(WHOLE, f"{'1' * 64}/layer.tar", listed=False)
    assert "cut off" in refusal(write(tmp_path / "old", unlisted(cut)))
    assert "zeros" in refusal(write(tmp_path / "old", unlisted(bytes(len(WHOLE)))))


def test_a_config_has_its_digest(tmp_path):
    env = ["NVIDIA_REQUIRE_CUDA=cuda>=13.2"]
    for files in (docker_files({"a": b""}, env=env), Layout().image({"a": b""}, env=env).files):
        changed = {name: data.replace(b"13.2", b"12.2") for name, data in files.items()}
        assert "digest" in refusal(save(tmp_path / "a.tar", tar(changed)))


@pytest.mark.parametrize("form", ["docker", "docker 25", "podman", "oci gzip"])
def test_layers_with_no_manifest(tmp_path, form):
    layer = tar({"a.fatbin": GOOD})
    listing = ("manifest.json", "index.json", "oci-layout")
    files = {name: data for name, data in IMAGES[form](layer)(layer).items() if name not in listing}
    assert "no manifest" in refusal(save(tmp_path / "a.tar", tar(files)))
    assert form == "podman" or "no manifest" in refusal(write(tmp_path / "a", files))
    assert passes(save(tmp_path / "b.tar", tar(docker_files({"var/cache.tar": tar(files)}))))


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.tgz", "a.zip", "a.sif", "a.whl"])
@pytest.mark.parametrize("data", [b"", bytes(20480), b"<html>Not Found</html>"], ids=len)
def test_a_folder_with_an_archive_that_is_none(tmp_path, name, data):
    assert name in refusal(write(tmp_path / "dist", {name: data, "a.fatbin": GOOD}))
    assert passes(write(tmp_path / "source", {f"tests/{name}": data}))
    assert passes(save(tmp_path / "image", tar(docker_files({name: data}))))


def test_an_archive_of_nothing(tmp_path):
    assert "no files" in refusal(save(tmp_path / "a.zip", zipped({})))
    assert "no files" in refusal(write(tmp_path / "dist", {"a.whl": zipped({})}))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_failed_decompression_is_not_an_empty_file(tmp_path, pack):
    data = pack(WHOLE)
    for spoilt in (data[:40], data[:24] + b"\xff" * 200 + data[224:300]):
        assert "cut off" in refusal(save(tmp_path / "a.tar.gz", spoilt))
    assert "empty" in refusal(save(tmp_path / "a.tar.gz", pack(b"")))


def linked(folder, name, target="gone.so.1"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).symlink_to(target)
    return folder


def test_a_link_to_a_library_that_cannot_be_read(tmp_path):
    assert "gone.so.1, which does not exist" in refusal(linked(tmp_path / "a", "libx.so"))
    assert "libx.so" in refusal(linked(tmp_path / "b", "libx.so", "libx.so"))
    write(tmp_path / "c", {"blob": b"\1\2 no library"})
    assert "libx.so" in refusal(linked(tmp_path / "c", "libx.so", "blob"))
    write(tmp_path / "d", {"conda-meta/history": b""})
    assert "libx.so" in refusal(linked(tmp_path / "d", "lib/python3.12/site-packages/x/libx.so"))


@pytest.mark.parametrize("name", ["x-1-py3-none-any.whl", "x.tar.gz", "x.sif"])
def test_a_link_to_an_archive_that_is_gone(tmp_path, name):
    assert "which does not exist" in refusal(linked(tmp_path, name))


@pytest.mark.parametrize("data", [b"", bytes(9000)])
def test_a_blank_static_archive(tmp_path, data):
    assert "libk.a" in refusal(write(tmp_path, {"libk.a": data}))


@pytest.mark.parametrize(
    ("marker", "name"),
    [
        ("a", "README"),
        ("a", "tests/libx.so"),
        ("a", "libcuda.so.1"),
        ("conda-meta/history", "lib/libx.so"),
        ("info/index.json", "lib/libx.so"),
        ("etc/os-release", "usr/lib/libx.so"),
    ],
)
def test_links_that_usually_lead_nowhere(tmp_path, marker, name):
    assert passes(linked(write(tmp_path, {marker: b""}), name))


def test_an_image_may_have_such_links_anywhere(tmp_path):
    assert passes(save(tmp_path / "a.tar", tar(docker_files({"opt/libx.so": Link("gone")}))))


def test_an_environment_whose_installers_cache_is_gone(tmp_path):
    venv = Venv(tmp_path / "venv")
    venv.torch(targets="sm_90")
    linked(venv.site, "torch/lib/libtorch_cuda_linalg.so", tmp_path / "cache/lib.so")
    assert "bad-input" in cuvet("check", venv.root, *H100).codes


def test_an_empty_folder_passes_no_gate(tmp_path):
    (tmp_path / "dist/linux").mkdir(parents=True)
    other = save(tmp_path / "a.fatbin", GOOD)
    assert "no files" in refusal(tmp_path / "dist", "--gpu=H200")
    assert "no files" in refusal(tmp_path / "dist", other, "--gpu=H200")
    assert cuvet("check", write(tmp_path / "dist", {"a.py": b""}), "--gpu=H200", *H100).code == 0


def test_an_empty_folder_is_refused_unless_something_else_is_judged(tmp_path):
    (tmp_path / "dist").mkdir()
    for options in (H100, ["--verify"]):
        run = cuvet("check", tmp_path / "dist", *options, "--json")
        assert run.code == 2
        assert "bad-input" in run.codes
    assert cuvet("check", tmp_path / "dist", save(tmp_path / "a.fatbin", GOOD), *H100).code == 0


def test_documents_that_are_named_as_libraries_are_passed_over(tmp_path):
    for name in ("share/man/man8/ld.so.8.gz", "share/doc/x/README.libx.so.3", "lib/libx.so.3"):
        (tmp_path / name).parent.mkdir(parents=True)
        text = b"some words\n"
        (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    run = cuvet("check", tmp_path, "--gpu", "T4", "--driver", "580", "--json")
    assert (run.code, run.codes) == (2, ["bad-input"])
    assert "lib/libx.so.3" in run.out
