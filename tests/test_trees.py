"""`cuvet build DIR`: builds' own files, the plans for them, and trees that cannot be read."""
# ruff: noqa: E501

import csv
import json
import os
import shlex
import shutil
import subprocess

import pytest
from harness import ROOT, cuvet

TREES = ROOT / "tests/truth/trees"
with (TREES / "trees.tsv").open() as table:
    BUILDS = list(csv.DictReader(table, delimiter="\t"))
KERNEL = "__global__ void k() {}\n"
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\n"
FIND = "cmake_minimum_required(VERSION 3.10)\nproject(p)\nfind_package(CUDA REQUIRED)\n"
LIBRARY = "add_library(p a.cu)\n"
SETUP = """import glob, os, subprocess, sys, torch
from pathlib import Path
from packaging.version import Version, parse
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension
flags = []
{}
setup(ext_modules=[CUDAExtension("p", glob.glob("*.cu"), extra_compile_args={{"nvcc": flags}})])
"""
RULE = "\na.o: a.cu\n\t$(NVCC) $(FLAGS) -c $< -o $@\nNVCC = nvcc\n"


def write(folder, files):
    for name, text in {"a.cu": KERNEL, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def ask(folder, *words, cuda="12.4"):
    return cuvet("build", "--json", folder, "--cuda", cuda, "--glibc", "2.31", *words)


def targets(run):
    return " ".join(target["target"] for target in run.json["toolchain"]["targets"])


def described(row):
    return ["--cuda", row["cuda"], "--host", row["host"], "--glibc", "2.36", "--gpu", row["gpu"]]


def name(row):
    return f"{row['tree']} {row['cuda']} {row['gpu']}"


@pytest.mark.parametrize("row", BUILDS, ids=name)
def test_recorded_build(row):
    run = cuvet("build", "--json", TREES / row["tree"], *described(row))
    if row["right"] == "ok":
        assert (run.code, run.codes) == (0, [])
    else:
        assert run.code == 1 and run.codes[0] in row["cause"].split("|")
        assert run.findings[0]["places"][0]["line"]
    if row["seen"].startswith("built") and not row["tree"].startswith("t03"):
        assert set(targets(run).split()) == set(row["seen"].split()[1:])


@pytest.mark.parametrize("row", [row for row in BUILDS if row["right"] == "fail"], ids=name)
def test_each_plan_that_keeps_the_toolkit_mends_the_tree(tmp_path, row):
    plans = cuvet("build", "--json", row["tree"], *described(row), cwd=TREES).json["plans"]
    assert plans[0]["checked"] or row["torch"] != "-"
    for number, plan in enumerate(plans):
        commands = [step["command"] or "conda" for step in plan["steps"]]
        if any(command.startswith(("conda", "sudo")) for command in commands):
            continue
        folder = shutil.copytree(TREES / row["tree"], tmp_path / str(number) / row["tree"]).parent
        script = 'make() { shift 3; printf \'%s\\0\' "$@"; }; cmake() { shift; make "$@"; }\n'
        script += (
            "\n".join(commands) + "\nenv -0 | grep -zE '^(NVCC|CPLUS|TORCH)' | sed -z s/^/--env=/"
        )
        said = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, check=True)
        words = said.stdout.decode().split("\0")[:-1]
        again = cuvet("build", "--json", row["tree"], *described(row), *words, cwd=folder)
        assert again.codes == [], commands


# CMake 3.25 and GNU make 4.3 gave these targets with nvcc 12.4.
LANGUAGES = [
    ("CMakeLists.txt", CMAKE + LIBRARY, "sm_52 compute_52"),
    ("CMakeLists.txt", CMAKE + "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nendif()\n" + LIBRARY, "sm_52 compute_52"),
    ("CMakeLists.txt", CMAKE + LIBRARY + "set(CMAKE_CUDA_ARCHITECTURES 80)\n", "sm_52 compute_52"),
    ("CMakeLists.txt", CMAKE + "set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING \"\")\n" + LIBRARY, "sm_52 compute_52"),
    ("CMakeLists.txt", CMAKE + LIBRARY + "SET_TARGET_PROPERTIES(p PROPERTIES CUDA_ARCHITECTURES \"70-real;80-virtual\")\r\n", "sm_70 compute_80"),
    ("CMakeLists.txt", CMAKE + "set(A 70 75 90a)\nif(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)\nlist(REMOVE_ITEM A 70)\nendif()\nlist(TRANSFORM A APPEND -real)\nset(CMAKE_CUDA_ARCHITECTURES ${A})\n" + LIBRARY, "sm_75 sm_90a"),
    ("CMakeLists.txt", CMAKE + "set(CMAKE_CUDA_ARCHITECTURES OFF)\n" + LIBRARY + "target_compile_options(p PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-gencode arch=compute_86,code=sm_86> $<$<CONFIG:Debug>:-arch=sm_70>)\n", "sm_86"),
    ("CMakeLists.txt", CMAKE + "function(kernels name)\ncmake_parse_arguments(K \"\" ARCH SOURCES ${ARGN})\nadd_library(${name} ${K_SOURCES})\nset_property(TARGET ${name} PROPERTY CUDA_ARCHITECTURES ${K_ARCH}-real)\nendfunction()\nkernels(p ARCH 89 SOURCES a.cu)\n", "sm_89"),
    ("CMakeLists.txt", CMAKE + "#[[ set(CMAKE_CUDA_ARCHITECTURES 35) ]]\nset(CMAKE_CUDA_ARCHITECTURES OFF)\n" + LIBRARY + "string(APPEND CMAKE_CUDA_FLAGS \" -arch=compute_70\")\n", "compute_70"),
    ("CMakeLists.txt", FIND + "foreach(a IN ITEMS 6.1 7.5)\nstring(REPLACE . \"\" a ${a})\nlist(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_${a},code=sm_${a})\nendforeach()\ncuda_add_library(p a.cu)\n", "sm_61 sm_75"),
    ("CMakeLists.txt", FIND + "cuda_add_library(p a.cu)\nset(CUDA_NVCC_FLAGS -arch=sm_80)\n", "sm_52 compute_52"),
    ("CMakeLists.txt", FIND + "cuda_select_nvcc_arch_flags(F 7.0 8.0+PTX)\ncuda_add_library(p a.cu OPTIONS ${F})\n", "sm_70 sm_80 compute_80"),
    ("CMakeLists.txt", FIND + "macro(add a)\nif(NOT CUDA_VERSION_MAJOR LESS 12)\nmath(EXPR b \"${a} + 10\")\nset(CUDA_NVCC_FLAGS -arch=compute_${b})\nendif()\nendmacro()\nadd(70)\ncuda_add_library(p a.cu)\n", "compute_80"),
    ("Makefile", "FLAGS = -arch=compute_$(SM)\nSM := 70\nSM ?= 80\n" + RULE, "compute_70"),
    ("Makefile", "V := $(shell nvcc -V | awk '/release/ {print $$5}' | cut -d. -f1)\nFLAGS = -arch=compute_$(if $(filter 12,$(V)),90,80)\n" + RULE, "compute_90"),
    ("Makefile", "V = $(shell nvcc --version | grep -oP 'V\\K[0-9]+\\.[0-9]+' | tr -d .)\nifeq ($(shell expr $(V) \\>= 120),1)\n  FLAGS = -arch=compute_89\nelse\n  FLAGS = -arch=compute_35\nendif\n" + RULE, "compute_89"),
    ("Makefile", "define add\nFLAGS += -gencode arch=compute_$(1),code=sm_$(1)\nendef\n$(foreach s,70 75,$(eval $(call add,$(s))))\n" + RULE, "sm_70 sm_75"),
    ("Makefile", "a.o: FLAGS += -arch=compute_86\n" + RULE + "old: ; nvcc -arch=sm_35 a.cu\n", "compute_86"),
    ("Makefile", "all: out/a.o\r\nout/%.o: %.cu | out\r\n\t@cd . && nvcc \\\r\n\t  -arch=compute_75 -c $< -o $@\r\nout:\r\n\tmkdir -p $@\r\n", "compute_75"),
    ("Makefile", ".SUFFIXES: .cu\nall: a.o\n.cu.o:\n\tfor s in 70; do nvcc -arch=compute_$$s -c $<; done\n", "compute_70"),
    ("setup.py", SETUP.format('os.environ.setdefault("TORCH_CUDA_ARCH_LIST", ";".join(f"{a // 10}.{a % 10}" for a in (70, 86)) + "+PTX")'), "sm_70 sm_86 compute_86"),
    ("setup.py", SETUP.format('def release():\n    words = subprocess.check_output([CUDA_HOME + "/bin/nvcc", "-V"], text=True).split()\n    return parse(words[words.index("release") + 1].split(",")[0])\nif release() >= Version("12.0") and sys.platform != "win32":\n    flags.append("-arch=compute_%d" % 90)\nelse:\n    flags += ["-arch=sm_35"]'), "compute_90"),
    ("setup.py", SETUP.format('try:\n    sm = os.environ["SM"]\nexcept KeyError:\n    sm = {"a": 75}.get("a")\nflags.extend(["-gencode", "arch=compute_{0},code=sm_{0}".format(sm)])'), "sm_75"),
]  # fmt: skip


@pytest.mark.parametrize(("file", "text", "built"), LANGUAGES)
def test_targets_are_those_that_the_build_asks_for(tmp_path, file, text, built):
    run = ask(write(tmp_path, {file: text}))
    assert (run.codes, targets(run)) == ([], built)


def test_settings_and_variables_apply_as_they_would_to_the_build(tmp_path):
    text = 'option(WITH_CUDA "" OFF)\nif(WITH_CUDA)\nenable_language(CUDA)\n' + LIBRARY + "endif()"
    cmake = write(tmp_path / "c", {"CMakeLists.txt": text})
    assert ask(cmake).code == 3 and "-DWITH_CUDA=ON" in ask(cmake).out
    assert targets(ask(cmake, "-DWITH_CUDA:BOOL=ON", "--env", "CUDAARCHS=80-real")) == "sm_80"
    make = write(tmp_path / "m", {"Makefile": "A = 70\nB ?= 70\nFLAGS = -arch=compute_$A" + RULE})
    assert targets(ask(make, "--env", "A=80")) == "compute_70"
    assert targets(ask(make, "A=80")) == targets(ask(make, "-D", "A=80")) == "compute_80"


def test_a_configured_folder_outranks_the_guess(tmp_path):
    source = write(tmp_path / "src", {"CMakeLists.txt": CMAKE + LIBRARY})
    cache = f"CMAKE_HOME_DIRECTORY:INTERNAL={source}\nCMAKE_CUDA_ARCHITECTURES:STRING=86-real\n"
    built = write(tmp_path / "out", {"CMakeCache.txt": cache})
    assert targets(ask(built)) == "sm_86"
    entry = {"directory": str(built), "command": f"nvcc -arch=compute_89 -c {source}/a.cu"}
    (built / "compile_commands.json").write_text(json.dumps([entry]))
    assert targets(ask(built)) == "compute_89"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("Makefile", "FLAGS = -arch=$(shell ./detect)" + RULE),
        ("Makefile", "ifeq ($(shell ./old),y)\nFLAGS = -arch=sm_35\nendif" + RULE),
        ("Makefile", "all:\n\t./compile a.cu\n"),
        ("Makefile", "include Makefile\n" + RULE),
        ("Makefile", "A = $(B)$(B)\nB = $(call A)$(call A)\nFLAGS = $(A)" + RULE),
        ("CMakeLists.txt", CMAKE + "rapids_cuda_init_architectures(p)\n" + LIBRARY),
        ("CMakeLists.txt", CMAKE + "include(CMakeLists.txt)\n" + LIBRARY),
        ("CMakeLists.txt", CMAKE + "if(A)\n" * 5000 + LIBRARY),
        ("CMakeLists.txt", CMAKE + "set(A x)\nwhile(A)\nset(A ${A}${A})\nendwhile()\n" + LIBRARY),
        ("CMakeLists.txt", CMAKE + "add_library(p gone.cu)\n"),
        ("setup.py", SETUP.format("import detect\nflags = detect.flags()")),
        ("setup.py", SETUP.format("x = " + "[" * 5000)),
        ("setup.py", SETUP.format("def f():\n    return f() + f()\nf()")),
    ],
    ids=lambda value: value[-40:],
)
def test_what_cannot_be_followed_is_no_pass(tmp_path, file, text):
    run = ask(write(tmp_path, {file: text}))
    assert (run.code, set(run.codes)) == (3, {"cannot-tell"})


@pytest.mark.parametrize(
    ("gpu", "driver", "code"),
    [("V100", "580", "arch-dropped-by-toolkit"), ("A100", "550", "driver-too-old")],
)
def test_unknown_targets_excuse_no_toolkit_that_cannot_serve_the_machine(
    tmp_path, gpu, driver, code
):
    tree = write(tmp_path, {"setup.py": SETUP.format("import detect\nflags = detect.flags()")})
    run = ask(tree, "--gpu", gpu, "--driver", driver, cuda="13.0")
    assert (run.code, run.codes[0]) == (1, code)
    assert any("CUDA 12." in plan["summary"] for plan in run.json["plans"])
    assert ask(tree, "--gpu", gpu, "--driver", driver, cuda="12.4").code == 3


def test_an_inner_header_of_thrust_that_is_gone(tmp_path):
    source = "#include <thrust/detail/integer_traits.h>\n" + KERNEL
    tree = write(tmp_path, {"CMakeLists.txt": CMAKE + LIBRARY, "a.cu": source})
    assert ask(tree, cuda="12.9").codes == []
    assert ask(tree, cuda="13.0").codes == ["source-needs-patch"]


def test_sources_that_cannot_be_read_are_no_pass(tmp_path):
    write(tmp_path, {"Makefile": RULE, "a.cu": '#include "a.cu"\n#include "a.cu"\n'})
    assert "100 deep" in ask(tmp_path).findings[0]["message"]
    os.truncate(tmp_path / "a.cu", 1 << 30)
    assert "16 MB" in ask(tmp_path).findings[0]["message"]
    (tmp_path / "a.cu").unlink()
    os.mkfifo(tmp_path / "a.cu")
    assert ask(tmp_path).code == 3


def test_nothing_in_the_tree_is_run(tmp_path):
    mark = shlex.quote(str(tmp_path / "ran"))
    text = f"X := $(shell touch {mark})\nFLAGS = -ccbin {tmp_path}/g++ $(shell ./g++)" + RULE
    write(tmp_path, {"Makefile": text, "g++": f"#!/bin/sh\ntouch {mark}\n"})
    (tmp_path / "g++").chmod(0o755)
    cuvet("build", tmp_path, env={"PATH": os.environ["PATH"]})
    assert not (tmp_path / "ran").exists()


def test_a_folder_that_holds_no_build_is_refused(tmp_path):
    for folder, why in [(tmp_path / "gone", "no such folder"), (tmp_path, "no CMakeLists.txt")]:
        run = cuvet("build", folder, "--cuda", "12.4")
        assert run.code == 2 and why in run.err


def test_with_no_toolchain_it_says_which_would_do():
    runs = ask(TREES / "t09", cuda="none").json["tree"]["toolkits"]
    assert [(run["first"], run["verdict"]) for run in runs] == [("11.0", "ok"), ("12.0", "fail")]


def test_a_flag_that_find_cuda_overwrites_is_not_advised(tmp_path):
    text = (
        FIND + "set(CMAKE_BUILD_TYPE Release)\nset(CUDA_NVCC_FLAGS -O3)\ncuda_add_library(p a.cu)"
    )
    run = ask(write(tmp_path, {"CMakeLists.txt": text}), "--gpu", "5.0", cuda="11.1")
    assert (
        "-DCUDA_NVCC_FLAGS_RELEASE='-gencode=arch=compute_50"
        in run.findings[0]["fixes"][0]["command"]
    )


@pytest.mark.parametrize("gpu", ["3.5", "GTX 950M"])
def test_no_plan_rests_on_a_variable_that_its_nvcc_ignores(tmp_path, gpu):
    write(tmp_path, {"CMakeLists.txt": FIND + "cuda_add_library(p a.cu)"})
    plans = ask(tmp_path, "--gpu", gpu, "--driver", "470", cuda="11.1").json["plans"]
    assert plans
    for plan in plans:
        commands = " ".join(step["command"] or "" for step in plan["steps"])
        assert "NVCC_APPEND_FLAGS" not in commands or "CUDA_HOME" in commands


def test_a_new_toolkit_is_put_where_the_makefile_looks(tmp_path):
    text = "CUDA = /usr/local/cuda\nall:\n\t$(CUDA)/bin/nvcc a.cu\n"
    write(tmp_path, {"Makefile": text, "a.cu": "int f(cudaDeviceProp p) { return p.clockRate; }"})
    steps = ask(tmp_path, cuda="13.0").json["plans"][0]["steps"]
    assert "cuda-version=12.9" in steps[0]["command"] and 'CUDA="${CUDA_HOME' in steps[1]["command"]


def test_an_extension_fails_in_pybind11_only_with_an_old_torch(tmp_path):
    write(
        tmp_path, {"setup.py": SETUP.format(""), "a.cu": "#include <torch/extension.h>\n" + KERNEL}
    )
    words = ["--host", "gcc-12", "--gpu", "A100", "--torch"]
    assert ask(tmp_path, *words, "2.1.2+cu121", cuda="12.1").codes == ["host-headers-incompatible"]
    assert ask(tmp_path, *words, "2.3.1", cuda="12.1").code == 0
    assert ask(tmp_path, *words, "cu121", cuda="12.1").code == 3
    assert ask(tmp_path, *words, "2.1.2", cuda="12.4").code == 0


def test_condas_toolkit_is_named_to_findcuda(tmp_path):
    files = {
        "CMakeLists.txt": FIND + "cuda_add_library(p a.cu)\n",
        "a.cu": "#include <texture_fetch_functions.h>\n",
    }
    steps = [
        step
        for plan in ask(write(tmp_path, files), cuda="13.0").json["plans"]
        for step in plan["steps"]
    ]
    assert any(
        "CUDA_NVCC_EXECUTABLE=$HOME/cuda-12.9/bin/nvcc" in (step["command"] or "") for step in steps
    )


def test_a_setup_py_that_only_ships_sources_gives_way_to_cmake(tmp_path):
    files = {"setup.py": 'setup(package_data={"": ["*.cu"]})\n', "CMakeLists.txt": CMAKE + LIBRARY}
    assert targets(ask(write(tmp_path, files))) == "sm_52 compute_52"


def test_extensions_made_with_itertools(tmp_path):
    body = "from itertools import chain, product\nfor a, b in product([7, 8], chain([0], [])):\n"
    body += "    flags.append(f'-gencode=arch=compute_{a}{b},code=sm_{a}{b}')"
    assert targets(ask(write(tmp_path, {"setup.py": SETUP.format(body)}))) == "sm_70 sm_80"


def test_findcudas_searches_for_libraries_leave_no_doubt(tmp_path):
    text = FIND + 'cuda_find_library_local_first(NVTX nvToolsExt "")\ncuda_add_library(p a.cu)\n'
    assert ask(write(tmp_path, {"CMakeLists.txt": text})).codes == []


def test_what_was_probably_meant_is_said(tmp_path):
    write(tmp_path, {"src/Makefile": RULE, "src/a.cu": KERNEL, "docs/notes": ""})
    run = ask(tmp_path)
    assert run.code == 2 and f"there is one in {tmp_path}/src" in run.out + run.err
    assert "No rule to make target 'al'" in ask(tmp_path / "src", "al").out
    assert ask(tmp_path / "src", "a.o").codes == []
    assert ask("").code == 2


def test_a_name_in_doubt_joins_the_error_with_its_cause(tmp_path):
    source = "texture<int> t;\ntemplate <class T> void f(T p) { if constexpr (1) cudaBindTexture(0, t, p); }\nvoid g() { f(0); }\n"
    assert ask(write(tmp_path, {"Makefile": RULE, "a.cu": source})).codes == ["source-needs-patch"]
