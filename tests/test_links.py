"""Library resolution, against the real ld.so and as findings."""

import os
import random
import re
import subprocess

import pytest
from builders import Venv, compile_c, fatbin, library
from harness import EMULATOR, ROOT, cuvet

NAMES = ["liba.so.1", "libb.so.1", "libc3.so.1"]
FOLDERS = ["p", "q", "r", "s"]


def search_path(generator, root):
    """Linker flags for no search path, an RPATH or a RUNPATH."""
    spellings = ["$ORIGIN/../{}", "${{ORIGIN}}/../{}", str(root) + "/{}"]
    folders = [generator.choice(spellings).format(name) for name in generator.sample(FOLDERS, 2)]
    kind = generator.choice(
        [None, "--disable-new-dtags", "--disable-new-dtags", "--enable-new-dtags"]
    )
    return [f"-Wl,{kind},-rpath,{':'.join(folders)}"] if kind else []


@pytest.mark.skipif(bool(EMULATOR), reason="needs this processor's ld.so")
@pytest.mark.parametrize("seed", range(24))
def test_resolution_equals_ld_so(tmp_path, seed):
    generator = random.Random(seed)
    stubs = [library(tmp_path / "link" / name) for name in NAMES]
    for index, name in enumerate(NAMES):
        for folder in generator.sample(FOLDERS, 2):
            needs = stubs[index + 1 : index + generator.randint(2, 3)]
            path = library(
                tmp_path / folder / name, needs=needs, flags=search_path(generator, tmp_path)
            )
            if generator.random() < 0.15:  # for another processor
                path.write_bytes(path.read_bytes()[:18] + b"\x15\0" + path.read_bytes()[20:])
    flags = [stubs[0], "-Wl,--unresolved-symbols=ignore-all", *search_path(generator, tmp_path)]
    program = compile_c(tmp_path / "bin/program", "int main(void) { return 0; }", *flags)
    env = {
        "LD_LIBRARY_PATH": ":".join(
            str(tmp_path / name) for name in generator.sample(FOLDERS, generator.randint(0, 3))
        )
    }
    trace = subprocess.run(
        [program], env={**env, "LD_TRACE_LOADED_OBJECTS": "1"}, capture_output=True, text=True
    )
    real = {}
    for name, path in re.findall(r"(\S+) => (not found|\S+)", trace.stdout):
        real.setdefault(name, None if path == "not found" else os.path.realpath(path))
    libraries = cuvet("check", "--json", program, env=env).json["files"][0]["libraries"]
    ours = {item["name"]: item["path"] and os.path.realpath(item["path"]) for item in libraries}
    assert {name: ours.get(name, "absent") for name in real} == real
    assert NAMES[0] in real


def test_a_missing_library_shows_where_it_was_sought(machine, tmp_path):
    runtime = library(machine.root / "usr/local/cuda-12.4/lib64/libcudart.so.12")
    path = library(
        tmp_path / "libk.so", fatbin("sm_90"), needs=[runtime], flags=["-Wl,-rpath,/opt/x"]
    )
    run = machine.healthy().cuvet("check", "--json", path, env={"LD_LIBRARY_PATH": "/opt/y"})
    assert (run.code, run.codes) == (1, ["library-missing"])
    evidence = " ".join(run.findings[0]["evidence"])
    assert re.search("LD_LIBRARY_PATH: .*/opt/y.*RUNPATH: .*/opt/x.*cache.*default", evidence)
    assert "cuda-12.4/lib64" in run.findings[0]["fixes"][0]["command"]


def versioned(path, version, symbols):
    script = path.parent / "versions"
    path.parent.mkdir(parents=True)
    script.write_text(f"{version} {{ global: *; }};")
    return library(
        path,
        source="".join(f"void {name}(void) {{}}" for name in symbols),
        flags=[f"-Wl,--version-script={script}"],
    )


@pytest.mark.parametrize(("old_version", "lacks"), [("V12", "link_12_8"), ("V11", "V12")])
@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
def test_an_older_copy_that_wins(machine, tmp_path, old_version, lacks, variable):
    venv = Venv(tmp_path / "venv")
    new = versioned(venv.site / "nvidia/lib/libnvJitLink.so.12", "V12", ["link_12_0", "link_12_8"])
    versioned(machine.root / "opt/cuda/libnvJitLink.so.12", old_version, ["link_12_0"])
    source = "void link_12_8(void); void use(void) { link_12_8(); }"
    user = library(
        venv.site / "nvidia/lib/libcusparse.so.12",
        fatbin("sm_90"),
        needs=[new],
        source=source,
        flags=["-Wl,--enable-new-dtags,-rpath,$ORIGIN"],
    )
    venv.install("nvidia-cusparse-cu12", "12.5", user, new)
    assert machine.healthy().cuvet("check", "--json", user).codes == []
    value = "/opt/cuda" if variable == "LD_LIBRARY_PATH" else "/opt/cuda/libnvJitLink.so.12"
    run = machine.cuvet("check", "--json", user, env={variable: value})
    assert run.codes == ["library-mismatch"]
    assert f"lacks {lacks}" in " ".join(run.findings[0]["evidence"])
    assert run.findings[0]["fixes"][0]["command"] == f"unset {variable}"


def test_the_gpu_code_of_a_needed_library_is_judged_too(machine, tmp_path):
    kernels = library(tmp_path / "libk.so", fatbin("sm_86"))
    user = library(tmp_path / "libuser.so", needs=[kernels], flags=["-Wl,-rpath,$ORIGIN"])
    run = machine.healthy().cuvet("check", "--json", user)
    assert (run.codes, run.findings[0]["files"]) == (["no-kernel-image"], [str(kernels)])


def test_the_interpreters_rpath_counts(machine, tmp_path):
    venv = Venv(tmp_path / "env")
    extension = venv.extension("ext", fatbin("sm_90"), [library(venv.root / "lib/libcudart.so.12")])
    assert machine.healthy().cuvet("check", "--json", extension).codes == ["library-missing"]
    library(venv.root / "bin/python", flags=["-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib"])
    assert machine.cuvet("check", "--json", extension).codes == []


def test_an_extension_gets_what_torch_has_loaded(machine, tmp_path):
    venv = Venv(tmp_path / "venv")
    runtime = versioned(venv.site / "nvidia/lib/libcudart.so.12", "V12", [])
    versioned(machine.root / "opt/cuda/libcudart.so.12", "V11", [])
    rpath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../../nvidia/lib"
    torch = library(venv.site / "torch/lib/libtorch_cuda.so", needs=[runtime], flags=[rpath])
    venv.install("torch", "2.5.1", torch, runtime)
    extension = venv.extension("ext", fatbin("sm_90"), [runtime, torch])
    run = machine.healthy().cuvet(
        "check", "--json", extension, env={"LD_LIBRARY_PATH": "/opt/cuda"}
    )
    assert run.json["files"][0]["libraries"][0]["path"].endswith("nvidia/lib/libcudart.so.12")


def test_a_wheel_that_a_text_does_not_show_is_not_called_missing():
    run = cuvet("explain", "-", "--json", stdin=(ROOT / "samples/train.log").read_text())
    assert run.codes == ["no-kernel-image"]
