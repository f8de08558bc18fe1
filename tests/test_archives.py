"""A file gets the same verdict packed as unpacked."""

import bz2
import gzip
import json
import lzma
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from builders import fatbin
from harness import SPECIMENS, cuvet
from packers import (
    CONDA_INFO,
    Link,
    compress,
    conda,
    deb,
    header,
    pe,
    save,
    tar,
    with_dist_info,
    write,
    zipped,
    zstd,
)

H100 = ["--gpu=H100", "--driver=580"]
GOOD = (SPECIMENS / "so/13.0-sm90.so").read_bytes()
BAD = (SPECIMENS / "so/13.0-sm80.so").read_bytes()
EVERY = {str(p.relative_to(SPECIMENS)): p.read_bytes() for p in SPECIMENS.glob("*/*")}

PACKERS = {
    "a.whl": zipped,
    "stored.zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "bzip2.zip": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "a.tar": tar,
    "gnu.tar": lambda files: tar(files, tarfile.GNU_FORMAT),
    "a.tar.gz": lambda files: gzip.compress(tar(files)),
    "A.TGZ": lambda files: gzip.compress(tar(files)),
    "a.tar.bz2": lambda files: bz2.compress(tar(files)),
    "a.tar.xz": lambda files: lzma.compress(tar(files), preset=0),
    "a.tar.lzma": lambda files: lzma.compress(tar(files), lzma.FORMAT_ALONE, preset=0),
    "a.tar.zst": lambda files: zstd(tar(files)),
    "a.tar.Z": lambda files: compress(tar(files)),
    "a.deb": deb,
    "a.conda": lambda files: conda(files, info={"info/about.json": b"{}"}),
    "misnamed.txt": lambda files: gzip.compress(tar(files)),
}


def outcomes(path, *words):
    run = cuvet("check", "--json", path, *(words or H100))
    return run.code, {
        file["path"].removeprefix(str(path)): file.get("error") or file["results"][0]["outcome"]
        for file in run.json["files"]
    }


def relative(run, top):
    return run.code, json.loads(run.out.replace(top, ""))


@pytest.mark.parametrize("name", PACKERS)
def test_every_specimen_is_judged_as_it_is_unpacked(tmp_path, name):
    path = save(tmp_path / name, PACKERS[name](EVERY))
    for words in (["check", "--gpu=T4", "--gpu=H100", "--driver=550"], ["inspect"]):
        # With no PATH, no helper program could be found.
        code, packed = relative(cuvet(*words, "--json", path, env={"PATH": ""}), f"{path}!/")
        loose_code, loose = relative(cuvet(*words, "--json", SPECIMENS), f"{SPECIMENS}/")
        assert len(packed["files"]) > 100
        assert (code, packed["files"]) == (loose_code, loose["files"])


def test_a_wheel_is_a_package_as_it_is_when_installed(tmp_path):
    files = with_dist_info({"p/all.fatbin": fatbin("sm_80"), "p/hopper.fatbin": fatbin("sm_90a")})
    wheel, site = save(tmp_path / "p.whl", zipped(files)), write(tmp_path / "site", files)
    for gpu, code in (("A100", 0), ("T4", 1)):
        words = ["check", "--json", f"--gpu={gpu}", "--driver=580"]
        packed = relative(cuvet(*words, wheel), f"{wheel}!/")
        assert packed == relative(cuvet(*words, site), f"{site}/")
        assert packed[0] == code
    assert "--no-binary planner planner" in cuvet("check", wheel, "--gpu=T4", "--driver=580").out


def test_a_conda_package_is_one_package(tmp_path):
    files = {"lib/all.fatbin": fatbin("sm_80"), "lib/hopper.fatbin": fatbin("sm_90a")}
    old = bz2.compress(tar({**CONDA_INFO, **files}))
    cached = zipped({f"pkgs/p/{name}": data for name, data in {**CONDA_INFO, **files}.items()})
    write(tmp_path, {"p.conda": conda(files), "p.tar.bz2": old, "cache.zip": cached})
    write(tmp_path / "extracted", {**CONDA_INFO, **files})
    for path in tmp_path.iterdir():
        run = cuvet("check", "--json", path, "--gpu=A100", "--driver=580")
        assert (run.code, run.codes, len(run.json["files"])) == (0, [], 2)


def test_builds_of_one_package_are_told_apart(tmp_path):
    for name, data in (("p-cp311.whl", GOOD), ("p-cp312.whl", BAD)):
        save(tmp_path / name, zipped(with_dist_info({"p/x.so": data})))
    assert "fail    p-cp312.whl!/p/x.so" in cuvet("check", tmp_path, *H100).out
    assert "fail    p/x.so" in cuvet("check", tmp_path / "p-cp312.whl", *H100).out


def test_archives_within_archives(tmp_path):
    inner = gzip.compress(
        tar({"dist/p.whl": zipped({"p/x.so": BAD}), "p.deb": deb({"y.so": GOOD})})
    )
    path = save(tmp_path / "all.zip", zipped({"in.tar.gz": inner, "z.so.xz": lzma.compress(GOOD)}))
    assert outcomes(path) == (
        1,
        {
            "!/in.tar.gz!/dist/p.whl!/p/x.so": "fail",
            "!/in.tar.gz!/p.deb!/y.so": "native",
            "!/z.so.xz": "native",
        },
    )


def test_compress_is_undone_only_once(tmp_path):
    code, files = outcomes(save(tmp_path / "a.tar.Z", compress(compress(tar({"x.so": GOOD})))))
    assert code == 2 and "compressed before" in files[""]


def test_one_compressed_binary(tmp_path):
    assert outcomes(save(tmp_path / "x.so.gz", gzip.compress(BAD))) == (1, {"": "fail"})


def test_an_archive_without_gpu_code(tmp_path):
    run = cuvet("check", save(tmp_path / "p.whl", zipped({"a.txt": b"a", "b.py": b""})), *H100)
    assert (run.code, "no GPU code in 1 file" in run.out) == (0, True)


def test_a_folder_has_its_packages_opened_and_its_test_data_left_alone(tmp_path):
    whole = zipped({"p/x.so": GOOD})
    odd = {
        "cut.zip": whole[:-30],
        "cut.tar.gz": gzip.compress(tar({"x.so": GOOD}))[:-99],
        "text.whl": b"not a wheel",
        "fake.zip": zipped({"libempty.so": b""}),
        "bomb.tar": header("huge", 1 << 50),
    }
    write(tmp_path, {"dist/p.whl": whole, "notes.txt.gz": b"\x1f\x8b\x08 cut"})
    save(tmp_path / "cache/0a1b", b"\x1f\x8b\x08 by chance")
    write(tmp_path / "lib/site-packages/scipy", odd)
    write(tmp_path / "src/tests/data", odd)
    save(tmp_path / "dist/q.whl", zipped({f"q/tests/{name}": data for name, data in odd.items()}))
    assert outcomes(tmp_path) == (0, {"/dist/p.whl!/p/x.so": "native"})
    for name in odd:
        assert outcomes(write(tmp_path / f"dist-{name}", {name: odd[name]}))[0] == 2


def test_links_and_repeated_names_end_as_unpacking_leaves_them(tmp_path):
    files = [
        ("lib/x.so.1", BAD),
        ("lib/x.so", Link("x.so.1")),
        ("lib/loop.so", Link("loop.so")),
        ("lib/y.so", Link("lib/x.so.1", tarfile.LNKTYPE)),
        ("lib/z.so", Link("lib/x.so.1", tarfile.LNKTYPE)),
        ("./lib//x.so.1", GOOD),
    ]
    expected = {"!/lib/x.so.1": "native", "!/lib/y.so": "fail"}
    assert outcomes(save(tmp_path / "a.tar", tar(files))) == (1, expected)


def test_nothing_is_written_to_a_path_that_an_archive_names(tmp_path):
    (tmp_path / "tmp").mkdir()
    files = [("../up.so", GOOD), (f"{tmp_path}/absolute.so", GOOD)]
    linked = [*files, ("out", Link(str(tmp_path))), ("out/through.so", GOOD)]
    paths = [save(tmp_path / "a.tar", tar(linked)), save(tmp_path / "a.zip", zipped(files))]
    before = sorted(tmp_path.rglob("*"))
    spool = tmp_path / "tmp"
    run = cuvet("check", "--json", *paths, *H100, cwd=spool, env={"TMPDIR": spool})
    assert (run.code, len(run.json["files"])) == (0, 5)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("pack", [tar, zipped])
def test_names_stay_text(tmp_path, pack):
    name = "größe/\x1b[2J'$(touch x)\n.so"
    path = save(tmp_path / "a", pack({name: BAD, f"cut/{name}": BAD[:999]}))
    assert outcomes(path)[1][f"!/{name}"] == "fail"
    for words in (["check", *H100], ["inspect"]):
        out = cuvet(*words, path).out
        assert "\x1b" not in out
        assert "größe/\\x1b[2J'$(touch x)\\x0a.so" in out


def test_the_result_does_not_depend_on_the_threads(tmp_path):
    files = {f"{i}/{name}": data for i in range(4) for name, data in EVERY.items()}
    path = save(tmp_path / "a.zip", zipped(files, zipfile.ZIP_STORED))
    runs = {cuvet("check", "--json", path, *H100, env={"CUVET_THREADS": n}).out for n in (1, 2, 7)}
    assert len(runs) == 1


@pytest.mark.parametrize("damaged", [[], ["b.so", "c.so"], ["a.so", "b.so", "c.so"]])
def test_large_members_go_first_and_change_no_result(tmp_path, damaged):
    sizes = {"a.so": 0, "b.so": 2 << 20, "c.so": 3 << 20, "d.so": 0}
    files = {name: BAD + bytes(size) + f"end of {name}".encode() for name, size in sizes.items()}
    data = zipped(files, zipfile.ZIP_STORED)
    for name in damaged:
        data = data.replace(f"end of {name}".encode(), f"END of {name}".encode())
    path = save(tmp_path / "a.zip", data)
    runs = {cuvet("check", "--json", path, *H100, env={"CUVET_THREADS": n}).out for n in (1, 2, 7)}
    (out,) = runs
    if damaged:
        assert f"in its member {damaged[0]}" in out
    else:
        assert len(json.loads(out)["files"]) == len(files)


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg-deb")
@pytest.mark.parametrize("compression", ["xz", "zstd", "none"])
def test_a_deb_from_dpkg(tmp_path, compression):
    control = b"Package: planner\nVersion: 1\nArchitecture: all\nMaintainer: -\nDescription: -\n"
    root = write(tmp_path / "root", {"DEBIAN/control": control, "usr/lib/x.so": BAD})
    path = tmp_path / "p.deb"
    if subprocess.run(["dpkg-deb", "--nocheck", f"-Z{compression}", "-b", root, path]).returncode:
        pytest.skip("this dpkg-deb cannot build it")
    assert outcomes(path) == (1, {"!/usr/lib/x.so": "fail"})


@pytest.mark.parametrize(
    ("options", "runtime"),
    [
        ({"imports": ["KERNEL32.dll", "cudart64_12.dll"]}, ("shared", "12.0")),
        ({"imports": ["CUDART64_110.DLL"]}, ("shared", "11.0")),
        ({"imports": ["cudart64_102.dll"], "dll": False}, ("shared", "10.2")),
        ({"imports": ["cudart64_13-0123abcd.dll"]}, ("shared", "13.0")),
        ({"delayed": ["cudart64_12.dll"]}, ("shared", "12.0")),
        ({"imports": ["KERNEL32.dll"]}, ("static", "12.4")),
    ],
)
def test_the_runtime_of_a_windows_file(tmp_path, options, runtime):
    path = save(tmp_path / "x.pyd", pe(fatbin("sm_80 sm_90"), **options))
    (file,) = cuvet("inspect", "--json", path).json["files"]
    assert (file["runtime"]["linkage"], file["runtime"]["cuda"]) == runtime
    assert file["format"] == ("shared library" if options.get("dll", True) else "executable")
    assert [target["target"] for target in file["targets"]] == ["sm_80", "sm_90"]


def test_windows_files_in_a_wheel(tmp_path):
    files = {
        "a.dll": pe(fatbin("sm_90")),
        "b.pyd": pe(fatbin("sm_80")),
        "c.exe": pe(imports=["cudart64_13.dll"], dll=False),
        "data.dll": pe(b"other data" + b"\0" * 6 + fatbin("sm_90"), section=b".data"),
        "plain.dll": pe(imports=["KERNEL32.dll"]),
        "static.lib": b"!<arch>\n/ of COFF objects",
        "text.exe": b"MZ is how this text starts" * 9,
    }
    expected = {"!/a.dll": "native", "!/b.pyd": "fail", "!/c.exe": "fail", "!/data.dll": "native"}
    path = save(tmp_path / "p.whl", zipped(files))
    assert outcomes(path, "--gpu=H100", "--driver=31.0.15.5186") == (1, expected)


def test_a_cut_off_windows_file(tmp_path):
    whole = pe(fatbin("sm_90"), ["cudart64_12.dll"])
    for length in (0x50, 0x100, 0x170, 0x500, len(whole) - 600):
        code, files = outcomes(save(tmp_path / "x.dll", whole[:length]))
        assert (code, "cut off" in files[""]) == (2, True)
