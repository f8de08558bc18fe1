"""`cuvet check` on a project's files. Each plan that edits them is carried out."""

import random
import shlex
import subprocess

import pytest
from harness import cuvet, environment
from projects import (
    CUDA,
    EXTENSION,
    PYTHON,
    TORCH,
    UV_LOCK,
    conda,
    docker,
    poetry,
    poetry_lock,
    pylock,
    pyproject,
    requirements,
    uv_index,
    write,
)

OLD, NEW, BLACKWELL = "T4/470", "RTX 4090/550", "RTX 5090/580"
DEVEL, RUNTIME = CUDA.format("12.4.1-devel"), CUDA.format("12.4.1-runtime")
TORCH_IMAGE = "FROM pytorch/pytorch:2.6.0-cuda12.4-cudnn9-{}"
BUILD = "COPY . /src\nRUN cd /src && pip install --no-build-isolation ."
FLASH = "https://github.com/Dao-AILab/flash-attention/releases/download/v2.7.4.post1/flash_attn-2.7.4.post1%2Bcu12torch2.6cxx11abiFALSE-cp311-cp311-linux_x86_64.whl"
TWO_STAGES = """ARG CUDA=12.8.1
FROM nvidia/cuda:${CUDA}-devel-ubuntu22.04 AS build
RUN nvcc -o /app app.cu -arch=sm_89
FROM nvidia/cuda:13.0.1-devel-ubuntu24.04 AS unused
RUN nvcc -arch=sm_35 x.cu
FROM nvidia/cuda:${CUDA}-runtime-ubuntu22.04
COPY --from=build /app /app
"""

MAKE = "COPY . /src\nRUN make -j 4 -C /src"
CMAKE = "COPY . .\nRUN cmake -S . -B build && cmake --build build"
KERNEL = "__global__ void step() {}\n"
MADE = {
    "Makefile": "SM ?= 80\na: a.cu\n\tnvcc -gencode arch=compute_$(SM),code=sm_$(SM) a.cu\n",
    "a_cu": KERNEL,
}


def cmake_project(line):
    text = (
        f"cmake_minimum_required(VERSION 3.24)\n{line}\nproject(a CUDA)\nadd_executable(a a.cu)\n"
    )
    return {"CMakeLists_txt": text, "a_cu": KERNEL}


# Files, GPU/driver[/Python], the first code, and a part of the line that it names. A case with a
# line must be mended by carrying out the first plan.
CASES = [
    (requirements("torch==2.6.0\ntorchvision\n"), NEW, None, None),
    (requirements("numpy\nrequests\n"), NEW, None, None),
    (requirements("numpy\ntorch\n"), NEW, "driver-too-old", "torch"),
    (requirements("torch>=2.4,<2.6  # why\n"), BLACKWELL, "no-kernel-image", "torch"),
    (requirements("torchvision==0.21.0\n"), BLACKWELL, "no-kernel-image", "torchvision"),
    (requirements("ultralytics==8.3.0\n"), NEW, "driver-too-old", "ultralytics"),
    (requirements("-r base.txt\ntqdm\n", base="torch==2.11.0\n"), NEW, "driver-too-old", "2.11"),
    (requirements("-c pins.txt\ntorch\n", pins="torch==2.6.0\nvllm==0.2\n"), NEW, None, None),
    (requirements("-c p.txt\ntorch\n", p="torch==2.6.0\n"), BLACKWELL, "no-kernel-image", "torch"),
    (
        requirements("torch==2.11.0 ; os_name == 'nt'\ntorch==2.6.0 ; os_name != 'nt'"),
        NEW,
        None,
        None,
    ),
    (requirements("torch==2.11.0 ; os_name != 'nt'\n"), NEW, "driver-too-old", "torch"),
    (requirements(f"-i {TORCH}/cu118\ntorch==2.5.1\n"), OLD + "/3.10", None, None),
    (requirements(f"--extra-index-url {TORCH}/cu118\ntorch==2.5.1\n"), OLD, None, None),
    (requirements(f"-f {TORCH}/torch_stable.html\ntorch==2.0.1+cu118\n"), OLD, None, None),
    (
        requirements("-i https://mirror.example/simple\ntorch==2.5.1\n"),
        OLD,
        "driver-too-old",
        "torch",
    ),
    (requirements(f"--index-url={TORCH}/cpu\ntorch==2.6.0\n"), NEW, "cpu-only-build", "torch"),
    (requirements(f"-i {TORCH}/nightly/cu128\n--pre\ntorch\n"), NEW, "cannot-tell", None),
    (requirements(f"-i {TORCH}/cu121\ntorch==2.7.0\n"), NEW, "no-such-build", "torch"),
    (requirements("torch==2.5.1+cu118\n"), NEW, "no-such-build", "torch"),
    (requirements("torch==2.0.1\n"), NEW + "/3.12", "no-such-build", "torch"),
    (requirements("torch==2.0.1\n"), NEW, None, None),
    (requirements("torch==99.0\ntorchvision\n"), NEW, "cannot-tell", None),
    (requirements("torch==2.5.1\ntorchvision==0.21.0\n"), NEW, "library-mismatch", "torchvision"),
    (requirements("jax[cuda12]==0.6.2\n"), NEW, None, None),
    (requirements("jax[cuda12]\n"), NEW, None, None),
    (requirements("jax[cuda12_pip]==0.4.23\n"), NEW, "cannot-tell", None),
    (requirements("torch==2.7.1\nxformers==0.0.30\n"), NEW, "library-mismatch", "xformers"),
    (requirements("torch==2.6.0\ntorchaudio\n"), NEW, "toolkit-mismatch", "torch"),
    (
        requirements(f"-i {TORCH}/cu128\ntorch==2.8.0\ntorchaudio\n"),
        NEW,
        "library-mismatch",
        "torchaudio",
    ),
    (requirements(f"-i {TORCH}/cu118\ntorch==2.5.1\ntorchvision\n"), OLD, None, None),
    (requirements("torch>=2.8\ntorch<2.7\n"), NEW, "library-mismatch", None),
    (requirements("-c p.txt\ntorch>=2.8\n", p="torch==2.6.0"), NEW, "library-mismatch", None),
    (requirements("tensorflow-gpu==2.10.0\n"), NEW, "cannot-tell", None),
    (docker("FROM nvcr.io/nvidia/pytorch:23.10-py3"), "A100/470", None, None),
    (docker("FROM pytorch/pytorch:2.9.1-cuda13.0-cudnn9-runtime"), "A100/580", None, None),
    (
        docker("FROM nvidia/cuda:12.4.1-base-ubuntu20.04", PYTHON, "RUN pip install torch==2.6.0"),
        NEW,
        "no-such-build",
        "torch",
    ),
    (
        docker("FROM ghcr.io/astral-sh/uv:python3.12-trixie", "RUN uv pip install torch==2.1.2"),
        NEW,
        "no-such-build",
        "torch",
    ),
    (requirements("jax[cuda13]==0.7.2\n"), NEW, "driver-too-old", "jax"),
    (requirements("jax==0.6.2\n"), NEW, "cpu-only-build", "jax"),
    (requirements("cupy-cuda13x==14.2.0\n"), "V100/580", "no-kernel-image", "cupy"),
    (requirements("tensorflow[and-cuda]==2.18.0\n"), NEW, None, None),
    (requirements("vllm==0.8.5.post1\n"), NEW, None, None),
    (requirements("vllm==0.8.5.post1\n"), "B200/580", "no-kernel-image", "vllm"),
    (requirements(f"torch==2.6.0\nflash-attn @ {FLASH}\n"), NEW + "/3.11", None, None),
    (requirements(f"torch==2.6.0\n{FLASH}\n"), NEW + "/3.12", "no-such-build", None),
    (requirements("torch==2.6.0\nflash-attn\n"), NEW, None, None),
    (requirements("-r https://example.com/r.txt\n"), NEW, "cannot-tell", None),
    (requirements("torch==2.11.0 \\\n  --hash=sha256:00\n"), NEW, "driver-too-old", None),
    (
        requirements("nvidia-cudnn-cu12==9.1.0.70\ntorch==2.6.0\ntriton==3.2.0\n"),
        BLACKWELL,
        "no-kernel-image",
        "torch",
    ),
    ({"requirements.txt": "torch==2.11.0\r\n".encode("utf-16")}, NEW, "driver-too-old", "torch"),
    ({"freeze.txt": "torch==2.5.1+cu118\n"}, OLD, None, None),
    ({"out": "Package Version\n------- ---\ntorch   2.6.0\n"}, BLACKWELL, "no-kernel-image", None),
    ({"out.json": '[{"name": "torch", "version": "2.6.0"}]'}, NEW, None, None),
    (pyproject(["torch==2.11.0"]), NEW, "driver-too-old", "torch"),
    (pyproject(["torchvision==0.26.0"], "[tool.uv]\n"), NEW, "driver-too-old", "torchvision"),
    (pyproject(["torch==2.11.0"], uv_index("cu126", "torch")), NEW, None, None),
    (
        pyproject(["torch==2.11.0"], uv_index("cu126", "torch")),
        "B200/580",
        "no-kernel-image",
        "torch",
    ),
    (pyproject(["torch"], f'[[tool.uv.index]]\nurl = "{TORCH}/cu118"\n'), OLD, "cannot-tell", None),
    (pyproject(["torch"], '[tool.uv]\nconstraint-dependencies = ["torch<2.8"]'), NEW, None, None),
    (pyproject([], '[dependency-groups]\ndev = ["torch==2.11.0"]'), NEW, "driver-too-old", "dev"),
    (pyproject([], '[project.optional-dependencies]\ngpu = ["torch"]'), NEW, "cannot-tell", None),
    (pyproject(["torch==2.6.0"], python="<3.12"), NEW + "/3.12", "no-such-build", None),
    (
        {"pyproject.toml": '[project]\ndependencies = ["torchvision", "torch"]'},
        NEW,
        "driver-too-old",
        "torch",
    ),
    (
        docker("FROM python:3.11", "RUN pip install torchaudio torchvision torch"),
        NEW,
        "driver-too-old",
        "pip",
    ),
    (
        docker("FROM python:3.11", "RUN pip install \\", f"  -i {TORCH}/cu130 \\", "  torch"),
        NEW,
        "driver-too-old",
        "torch",
    ),
    (poetry('torch = "^2.4"'), NEW, "driver-too-old", "torch"),
    (poetry('torch = { version = "~2.5" }'), BLACKWELL, "no-kernel-image", "torch"),
    (poetry('torch = "2.11.0"'), NEW, "driver-too-old", "torch"),
    (
        poetry(
            'torch = [{version = "2.6.0", python = "<3.12"}, {version = "*", python = "^3.12"}]'
        ),
        NEW + "/3.11",
        None,
        None,
    ),
    (
        poetry(
            'torch = { version = "2.5.1", source = "gpu" }',
            f'[[tool.poetry.source]]\nname = "gpu"\nurl = "{TORCH}/cu118"\npriority = "explicit"\n',
        ),
        OLD,
        None,
        None,
    ),
    (pylock("torch", "2.1.2+cu118"), OLD, None, None),
    (pylock("torch", "2.1.2+cu118"), BLACKWELL, "no-kernel-image", None),
    (pylock("torch", "2.1.2+cu118"), OLD + "/3.10", "no-such-build", None),
    (poetry_lock("torch", "2.1.2+cu121"), OLD, "driver-too-old", None),
    (poetry_lock("torch", "2.1.2+cu121", 'markers = "os_name == \\"nt\\""\n'), OLD, None, None),
    (conda("python=3.10", "pytorch=2.4.1", "pytorch-cuda=11.8"), OLD, None, None),
    (conda("pytorch::pytorch==2.4.1", "pytorch-cuda 12.1.*"), OLD, "driver-too-old", "pytorch"),
    (conda("pytorch=2.4.1", "pytorch-cuda=12.4"), BLACKWELL, "no-kernel-image", None),
    (conda("pytorch=2.0.1", "torchaudio=2.0.2", "pytorch-cuda=11.8"), NEW, None, None),
    (
        conda(
            "python=3.9", "pytorch=2.0.1", "pytorch-cuda=11.8", "pip:\n      - torchaudio==2.0.2"
        ),
        NEW,
        "toolkit-mismatch",
        None,
    ),
    (conda("pytorch=2.4.1", "cpuonly"), NEW, "cpu-only-build", None),
    (
        conda("pytorch-gpu=2.7.1", "cuda-version=12.9", channels=["conda-forge"]),
        BLACKWELL,
        None,
        None,
    ),
    (conda("cuda-version=13.0", channels=["conda-forge"]), NEW, "driver-too-old", None),
    (conda("cupy", channels=["conda-forge"]), NEW, "cannot-tell", None),
    (conda("python=3.11", "pip:\n      - torch==2.11.0"), NEW, "driver-too-old", "torch"),
    (conda("python=3.12", "pip:\n      - torch==2.1.2"), NEW, "no-such-build", "torch"),
    (docker(RUNTIME), NEW, None, None),
    (docker(RUNTIME, *[f"RUN ln -s {'a ' * n}/usr/bin" for n in range(1, 40)]), NEW, None, None),
    (docker(CUDA.format("12.8.1-runtime")), NEW, "driver-too-old", "FROM"),
    (docker(CUDA.format("12.8.1-runtime")), "A100/535", None, None),
    (docker(CUDA.format("12.8.1-runtime")), "A100/545", "driver-too-old", "FROM"),
    (docker(CUDA.format("12.8.1-runtime"), "ENV NVIDIA_DISABLE_REQUIRE=1"), "A100/535", None, None),
    (
        docker(CUDA.format("13.0.1-base"), PYTHON, "RUN pip install torch==2.11.0"),
        "A100/535",
        None,
        None,
    ),
    (docker(TWO_STAGES), "RTX 4090/570", None, None),
    (docker(TWO_STAGES), NEW, "driver-too-old", "runtime"),
    (docker(TWO_STAGES), "A100/570", "no-kernel-image", "nvcc"),
    (docker(RUNTIME, "RUN nvcc a.cu -arch=sm_89"), NEW, "toolkit-missing", "nvcc"),
    (docker(RUNTIME, "RUN nvcc --version || true"), NEW, None, None),
    (docker(RUNTIME, "RUN apt install cuda-nvcc-12-4 && nvcc a.cu -arch=sm_89"), NEW, None, None),
    (docker(DEVEL, "RUN nvcc a.cu -arch=sm_120"), BLACKWELL, "arch-unknown-to-toolkit", "nvcc"),
    (docker(DEVEL, "RUN nvcc a.cu -arch=native"), NEW, "no-device", "nvcc"),
    (docker(DEVEL, "RUN cmake -B b -DCMAKE_CUDA_ARCHITECTURES=native"), NEW, "no-device", "cmake"),
    (docker(DEVEL, "RUN cmake -DCMAKE_CUDA_ARCHITECTURES=90 ."), NEW, "no-kernel-image", "cmake"),
    (docker(DEVEL, "RUN cmake -DGGML_CUDA=ON ."), NEW, None, None),
    (docker(DEVEL, MAKE, **MADE), "A100/550", None, None),
    (docker(DEVEL, MAKE, **MADE), "H100/550", "no-kernel-image", "make"),
    (docker(DEVEL, MAKE + " SM=90", **MADE), "H100/550", None, None),
    (docker(RUNTIME, MAKE, **MADE), "A100/550", "toolkit-missing", "make"),
    (docker(RUNTIME, MAKE, Makefile="a:\n\tcc a.c\n"), NEW, None, None),
    (docker(RUNTIME, CMAKE, **cmake_project("")), NEW, "toolkit-missing", "cmake"),
    (docker(DEVEL, CMAKE, **cmake_project("")), NEW, None, None),
    (
        docker(DEVEL, CMAKE, **cmake_project("set(CMAKE_CUDA_ARCHITECTURES 75-real)")),
        NEW,
        "no-kernel-image",
        "cmake",
    ),
    (
        docker(DEVEL, CMAKE, **cmake_project("set(CMAKE_CUDA_ARCHITECTURES native)")),
        NEW,
        "no-device",
        None,
    ),
    (docker(TORCH_IMAGE.format("runtime"), "RUN pip install torch timm"), "T4/525", None, None),
    (
        docker(TORCH_IMAGE.format("runtime"), "RUN pip install -U torch"),
        NEW,
        "toolkit-mismatch",
        "FROM",
    ),
    (
        docker(TORCH_IMAGE.format("runtime"), "RUN pip install xformers==0.0.29.post3"),
        NEW,
        None,
        None,
    ),
    (docker(TORCH_IMAGE.format("runtime")), BLACKWELL, "no-kernel-image", "FROM"),
    (
        docker(TORCH_IMAGE.format("runtime"), "RUN pip install flash-attn"),
        NEW,
        "toolkit-missing",
        "flash",
    ),
    (docker(TORCH_IMAGE.format("devel"), "RUN pip install flash-attn"), NEW, None, None),
    (
        docker(TORCH_IMAGE.format("devel"), "RUN pip install flash-attn"),
        "T4/550",
        "no-kernel-image",
        None,
    ),
    (docker(TORCH_IMAGE.format("devel"), BUILD, setup_py=EXTENSION), NEW, "no-device", "pip"),
    (
        docker(
            TORCH_IMAGE.format("devel"),
            'ENV TORCH_CUDA_ARCH_LIST="7.5 8.6"',
            BUILD,
            setup_py=EXTENSION,
        ),
        "H100/550",
        "no-kernel-image",
        "pip",
    ),
    (
        docker(
            TORCH_IMAGE.format("devel"), "ARG TORCH_CUDA_ARCH_LIST=8.6", BUILD, setup_py=EXTENSION
        ),
        NEW,
        None,
        None,
    ),
    (
        docker(TORCH_IMAGE.format("devel"), "RUN pip install git+https://h.example/detectron2.git"),
        NEW,
        "cpu-only-build",
        "pip",
    ),
    (
        docker(
            CUDA.format("11.8.0-devel"),
            PYTHON,
            "RUN pip install torch==2.6.0 && pip install flash-attn",
        ),
        NEW,
        "toolkit-mismatch",
        "flash",
    ),
    (docker(DEVEL, PYTHON, "RUN pip install llama-cpp-python"), NEW, "cpu-only-build", "llama"),
    (
        docker(RUNTIME, 'RUN CMAKE_ARGS="-DGGML_CUDA=on" pip install llama-cpp-python'),
        NEW,
        "toolkit-missing",
        "llama",
    ),
    (
        docker(RUNTIME, PYTHON, "RUN pip install onnxruntime-gpu==1.19.2"),
        NEW,
        "library-missing",
        "onnx",
    ),
    (
        docker(
            CUDA.format("12.4.1-cudnn-runtime"), PYTHON, "RUN pip install onnxruntime-gpu==1.19.2"
        ),
        NEW,
        None,
        None,
    ),
    (
        docker(
            CUDA.format("11.8.0-cudnn8-runtime"), PYTHON, "RUN pip install onnxruntime-gpu==1.19.2"
        ),
        NEW,
        "library-missing",
        "onnx",
    ),
    (
        docker("FROM python:3.12-slim", "RUN pip install torch==2.1.2"),
        NEW + "/3.10",
        "no-such-build",
        "torch",
    ),
    (
        docker("FROM python:3.11", "RUN pip install 'torch>=2' numpy"),
        NEW,
        "driver-too-old",
        "torch",
    ),
    (docker("FROM python:3.11", f"RUN pip install torch==2.5.1 -i {TORCH}/cu118"), OLD, None, None),
    (
        docker("FROM python:3.11", f"RUN pip install torch==2.5.1 -i {TORCH}/cu118"),
        BLACKWELL,
        "no-kernel-image",
        "torch",
    ),
    (
        docker(
            "FROM python:3.11", f"ENV PIP_INDEX_URL={TORCH}/cu118", "RUN pip install torch==2.5.1"
        ),
        OLD,
        None,
        None,
    ),
    (
        docker(
            "FROM python:3.11",
            f"RUN pip install torch==2.5.1 --index-url {TORCH}/cu118",
            "COPY requirements.txt /tmp/\nRUN pip install -r /tmp/requirements.txt",
            requirements_txt="torch>=2\naccelerate\n",
        ),
        OLD,
        None,
        None,
    ),
    (
        docker(
            "FROM python:3.11 AS build\nWORKDIR /app\nCOPY . .",
            "RUN python -m venv /venv && /venv/bin/pip install -r requirements.txt",
            "FROM python:3.11-slim\nCOPY --from=build /venv /venv",
            requirements_txt="torch==2.11.0\n",
        ),
        NEW,
        "driver-too-old",
        "torch",
    ),
    (docker("FROM python:3.11", "RUN pip install -r requirements.txt"), NEW, "cannot-tell", None),
    (
        docker("FROM nvcr.io/nvidia/pytorch:24.05-py3", "RUN pip install torch peft"),
        NEW,
        None,
        None,
    ),
    (docker("FROM nvcr.io/nvidia/pytorch:25.01-py3"), "V100/570", "no-kernel-image", "FROM"),
    (docker("FROM nvcr.io/nvidia/pytorch:25.01-py3"), NEW, None, None),
    (docker("FROM nvcr.io/nvidia/pytorch:25.10-py3"), NEW, "driver-too-old", "FROM"),
    (docker("FROM nvcr.io/nvidia/pytorch:25.10-py3"), "H100/535", None, None),
    (docker("FROM vllm/vllm-openai:v0.8.5"), NEW, None, None),
    (docker("FROM vllm/vllm-openai:v0.9.2"), NEW, "driver-too-old", "FROM"),
    (docker("FROM vllm/vllm-openai:v0.10.0"), "H100/570", None, None),
    (docker("FROM vllm/vllm-openai:latest"), "RTX 4090/570", "driver-too-old", "FROM"),
    (docker("FROM team/base:3", "RUN pip install 'torch>=2' peft"), OLD, "cannot-tell", None),
    (docker("ARG BASE\nFROM $BASE"), NEW, "cannot-tell", None),
]


def flags(machine):
    names = ("--gpu", "--driver", "--python-version")
    return [word for pair in zip(names, machine.split("/"), strict=False) for word in pair]


def check(folder, *words, **options):
    return cuvet("check", *words, "--json", cwd=folder, **options)


def carry_out(folder, plan):
    assert plan["checked"] and not plan["needs_root"] and plan["edits"], plan
    for step in plan["steps"]:
        subprocess.run(["sh", "-ec", step["command"]], cwd=folder, env=environment(), check=True)


def packages(run):
    return {each["name"]: each["version"] for each in run.json["manifests"][0]["packages"]}


@pytest.mark.parametrize(("files", "machine", "code", "line"), CASES)
def test_a_manifest(tmp_path, files, machine, code, line):
    words = (write(tmp_path, files), *flags(machine))
    run = check(tmp_path, *words)
    assert run.codes[:1] == ([code] if code else []), cuvet("check", *words, cwd=tmp_path).out
    if code == "cannot-tell" or not code:
        assert run.code == (3 if code else 0)
    if line:
        place = run.findings[0]["places"][0]
        text = (tmp_path / place["file"]).read_bytes().replace(b"\0", b"")
        assert line.encode() in text.split(b"\n")[place["line"] - 1]
        carry_out(tmp_path, run.json["plans"][0])
        after = check(tmp_path, *words)
        assert (after.code, after.codes) == (0, []), run.json["plans"][0]["summary"]


def test_an_edit_changes_an_arg_where_it_is_set(tmp_path):
    write(tmp_path, docker(TWO_STAGES))
    plan = check(tmp_path, "Dockerfile", *flags(NEW)).json["plans"][0]
    assert plan["edits"] == [{"file": "Dockerfile", "line": 1, "old": "12.8.1", "new": "12.4.1"}]


def test_build_args_and_a_target(tmp_path):
    write(tmp_path, docker(TWO_STAGES))
    words = ("Dockerfile", *flags(NEW))
    assert check(tmp_path, *words, "--build-arg", "CUDA=12.4.1").code == 0
    assert "arch-dropped-by-toolkit" in check(tmp_path, *words, "--target", "unused").codes
    run = check(tmp_path, *words, "--target", "absent")
    assert run.code == 2 and "no stage called absent" in run.findings[0]["message"]


def test_a_lock_goes_by_its_python_and_extras(tmp_path):
    write(tmp_path, {"uv.lock": UV_LOCK})
    assert packages(check(tmp_path, "uv.lock", *flags(NEW + "/3.10"))) == {"xgboost": "2.1.4"}
    run = check(tmp_path, "uv.lock", *flags(BLACKWELL + "/3.11"), "--extra", "old")
    assert packages(run) == {"xgboost": "3.0.5", "torch": "2.1.2+cu118"}
    (step,) = run.json["plans"][0]["steps"]
    declare, add = step["command"].rsplit(" && ", 1)
    assert add == f"uv add --no-sync torch==2.7.1+cu128 --index pytorch-cu128={TORCH}/cu128"
    write(tmp_path, pyproject([]))
    subprocess.run(["sh", "-ec", f"{declare}; {declare}"], cwd=tmp_path, check=True)
    assert (tmp_path / "pyproject.toml").read_text().count("explicit = true\n") == 1


def test_a_listing_is_mended_by_its_installer(tmp_path):
    run = check(tmp_path, "-", *flags(NEW), stdin="torch==2.10.0\ntorchaudio==2.11.0\n")
    assert run.code == 1 and run.json["plans"][0]["steps"][0]["command"].startswith("pip install")


def test_pypi_only_adds_no_index(tmp_path):
    write(tmp_path, requirements("torch==2.11.0\n"))
    plan = check(tmp_path, "requirements.txt", *flags(NEW), "--pypi-only").json["plans"][0]
    assert [edit["new"] for edit in plan["edits"]] == ["torch==2.10.0"]


def test_a_folder(tmp_path):
    write(tmp_path, requirements("torch==2.11.0\n") | pyproject(["torch"]) | {"uv.lock": UV_LOCK})
    write(tmp_path, {"requirements-dev.txt": "-r requirements.txt\n", "notes.txt": "torch==2.0\n"})
    write(tmp_path, {"requirements-cpu.txt": "torch==2.6.0+cpu\n", "deep/requirements.txt": "?"})
    write(tmp_path, docker("FROM python:3.11\nCOPY . .\nRUN pip install -r requirements.txt"))
    run = check(tmp_path, ".", *flags(NEW))
    found = [each["path"] for each in run.json["manifests"]]
    assert found == ["Dockerfile", "requirements-dev.txt", "uv.lock"]
    assert run.codes == ["driver-too-old"] * 2
    # The two share the line, which is edited once.
    assert len(run.json["plans"][0]["steps"]) == 1
    carry_out(tmp_path, run.json["plans"][0])
    assert check(tmp_path, ".", *flags(NEW)).code == 0


def test_a_gate_gets_one_edit_for_all_its_gpus(tmp_path):
    write(tmp_path, requirements("torch==2.6.0\n"))
    words = ("requirements.txt", "--gpu", "V100", "--gpu", "RTX 5090", "--driver", "570")
    run = check(tmp_path, *words)
    assert [gpu["verdict"] for gpu in run.json["gate"]["gpus"]] == ["ok", "fail"]
    carry_out(tmp_path, run.json["plans"][0])
    assert check(tmp_path, *words).code == 0


def test_the_machine_says_whether_it_can_compile(tmp_path):
    write(tmp_path, requirements("torch==2.6.0\nflash-attn\n"))
    codes = [
        check(tmp_path, "requirements.txt", *flags(NEW), "--cuda", cuda).codes
        for cuda in ("none", "11.8", "12.4")
    ]
    assert codes == [["toolkit-missing"], ["toolkit-mismatch"], []]


def test_windows_gets_its_own_builds_and_no_sed(tmp_path):
    write(tmp_path, requirements("torch==2.6.0\n"))
    run = check(tmp_path, "requirements.txt", *flags(NEW), "--os", "windows")
    assert run.codes == ["cpu-only-build"] and run.json["plans"][0]["edits"]
    assert run.json["plans"][0]["steps"][0]["command"] is None


def test_the_text_names_the_line_the_python_and_the_date(tmp_path):
    write(tmp_path, requirements("# Models\ntorch==2.11.0\n"))
    out = cuvet("check", "requirements.txt", *flags(NEW), cwd=tmp_path).out
    assert "requirements.txt, assuming Python 3.12\n  fail    torch 2.11.0" in out
    assert "  requirements.txt:2: torch==2.11.0\n" in out and "by the catalogue of 20" in out


def test_a_strange_name_is_quoted(tmp_path):
    name = write(tmp_path, {"-a b'$(touch x)/requirements.txt": "torch==2.11.0\n"})
    carry_out(tmp_path, check(tmp_path, f"./{name}", *flags(NEW)).json["plans"][0])
    assert check(tmp_path, f"./{name}", *flags(NEW)).code == 0 and not (tmp_path / "x").exists()


def test_a_checked_edit_of_any_request_mends_it(tmp_path):
    rng = random.Random(1)
    wishes = "torch torch==2.3.1 torch<2.9 torchvision torchaudio==2.7.1 xformers jax[cuda13] peft"
    forms = [
        lambda names: requirements("\n".join(names)),
        lambda names: pyproject(names, "[tool.uv]\n"),
        lambda names: conda("pip:" + "".join(f"\n      - {name}" for name in names)),
        lambda names: docker("FROM python:3.12", f"RUN pip install {shlex.join(names)}"),
    ]
    mended = 0
    for number in range(16):
        folder = tmp_path / str(number)
        name = write(folder, rng.choice(forms)(rng.sample(wishes.split(), rng.randint(1, 3))))
        words = (name, *flags(rng.choice([OLD, NEW, BLACKWELL, "V100/580", "GTX 1080/535"])))
        plans = check(folder, *words).json["plans"]
        if plans and plans[0]["checked"] and not plans[0]["needs_root"]:
            carry_out(folder, plans[0])
            assert check(folder, *words).code == 0, plans[0]["summary"]
            mended += 1
    assert mended >= 6


def test_units_of_the_catalogue_are_counted_and_not_named(tmp_path):
    (tmp_path / "requirements.txt").write_text("vllm==0.36.0\n")
    run = cuvet("check", tmp_path / "requirements.txt", "--gpu=H100", "--driver=580.95.05")
    assert "units will fail\n" in run.out
