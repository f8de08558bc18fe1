"""The commands of `cuvet explain` leave alone what is not at fault."""

import os
import subprocess
import sys

import pytest
from test_explain import explain

UNSEEN = "torch.cuda.is_available() returns False"
BLACKWELL = "ComfyUI on an RTX 5090: CUDA error: no kernel image is available for execution"
OLD_TORCH = "torch 2.0.1\nRTX 5090\nCUDA error: no kernel image is available for execution"


def command(text, *flags):
    return explain(text + "\n", *flags).findings[0]["fixes"][0]["command"]


def carry_out(line, folder, torch, cuda):
    """What pip was asked, and its constraints, in a Python that has this torch or none."""
    for name, version in [("numpy", "1.26.4"), *([("torch", torch)] if torch else [])]:
        (folder / f"{name}-{version}.dist-info").mkdir()
        metadata = f"Name: {name}\nVersion: {version}\n"
        (folder / f"{name}-{version}.dist-info/METADATA").write_text(metadata)
    module = f"__version__ = {torch!r}\nclass version: cuda = {cuda!r}\n"
    archs = ["sm_90", "sm_120"] if cuda == "12.8" else ["sm_90"]
    module += f"class cuda: get_arch_list = lambda: {archs}"
    (folder / "torch.py").write_text(module if torch else "raise ImportError")
    (folder / "python").symlink_to(os.path.realpath(sys.executable))
    (folder / "pip").write_text('#!/bin/sh\necho "$@"\ncat torch-pins.txt\n')
    (folder / "pip").chmod(0o755)
    env = {"PATH": f"{folder}:/usr/bin:/bin"}
    done = subprocess.run(line, shell=True, cwd=folder, env=env, capture_output=True, check=False)
    return done.stdout.decode().splitlines()


@pytest.mark.parametrize(
    ("text", "torch", "cuda", "release"),
    [
        (UNSEEN, "2.8.0+cpu", None, "2.8.0"),
        (UNSEEN, "2.8.0+cu126", "12.6", None),
        (UNSEEN, None, None, None),
        (BLACKWELL, "2.8.0+cu126", "12.6", "2.8.0"),
        (BLACKWELL, "2.8.0+cu128", "12.8", None),
        (BLACKWELL, "2.5.1+cu121", "12.1", "2.7.1"),
    ],
)
def test_torch_moves_no_further_than_it_must(tmp_path, text, torch, cuda, release):
    said = carry_out(command(text), tmp_path, torch, cuda)
    pins = [f"torch<={release}", f"torchaudio<={release}", "numpy==1.*"]
    assert said[1:] == (pins if release else [])
    assert not release or said[0].endswith("/cu128 -c torch-pins.txt")


def test_a_stated_release_is_taken_from_an_index_that_has_it():
    assert "/cu121 -c" in command(f"torch 2.1.2, on Windows\n{UNSEEN}")


def test_the_pins_are_written_in_the_users_shell():
    assert "\" > torch-pins.txt && pip install" in command(UNSEEN, "--os", "windows")
    assert "> torch-pins.txt && uv pip install" in command(f"$ uv pip list\n{UNSEEN}")


def test_another_release_of_torch_takes_its_companions_along():
    wanted = "pip install torch==2.8.0 torchvision 'torchaudio<2.9'"
    assert command(OLD_TORCH, "--os", "linux") == wanted
    listed = "$ pip list | grep torch\ntorch 2.0.1\n"
    assert command(listed + OLD_TORCH, "--os", "linux") == "pip install torch==2.8.0"


def test_torch_comes_from_its_own_index_where_the_system_may_be_windows():
    assert command(OLD_TORCH).endswith("--extra-index-url https://download.pytorch.org/whl/cu128")


def test_another_packages_failure_leaves_torch_alone():
    text = "CTranslate2 on a GTX 960M, where PyTorch works:\nRuntimeError: parallel_for failed: "
    text += "cudaErrorNoKernelImageForDevice: no kernel image is available for execution\n"
    assert "torch" not in str(explain(text).findings[0]["fixes"])


def test_a_ready_made_program_is_not_rebuilt():
    text = "Driver 390.116, CUDA 10.0, GTX 1080 Ti. %s hangs.\n"
    assert "rebuild" in explain(text % "My program").findings[0]["fixes"][0]["summary"]
    assert "install driver" in explain(text % "TensorFlow").findings[0]["fixes"][0]["summary"]


@pytest.mark.parametrize(
    ("site", "start"),
    [
        ("/opt/app/.venv/lib/python3.11/site-packages/", "/opt/app/.venv/bin/python -m pip "),
        ("C:\\sd ui\\venv\\Lib\\site-packages\\", '"C:\\sd ui\\venv\\Scripts\\python.exe" -m pip '),
        ("D:\\ui\\python_embeded\\Lib\\site-packages\\", "D:\\ui\\python_embeded\\python.exe -m "),
        ("/opt/conda/envs/work/lib/python3.11/site-packages/", "pip "),
        (".../venv/lib/python3.11/site-packages/", "pip "),
    ],
)
@pytest.mark.parametrize("report", [OLD_TORCH, "No module named 'triton.ops'"])
def test_a_fix_goes_into_the_programs_own_environment(site, start, report):
    assert command(f'  File "{site}torch.py", line 3, in <module>\n{report}').startswith(start)


def test_no_build_is_advised_that_the_stated_driver_cannot_run():
    report = "AttributeError: module 'faiss' has no attribute 'StandardGpuResources'\n"
    assert "install faiss-gpu-cu12" in explain(report, "--driver", "550").out
    assert "install faiss-gpu-cu12" not in explain(report, "--driver", "470").out
    assert "install faiss-gpu-cu12" not in explain(f"Jetson Orin\n{report}").out
