"""The worked example of docs/doctor.md is what `cuvet` prints on such a machine."""

import re

import pytest
from harness import CPU, ROOT, RTX4090
from test_environments import Environment


@pytest.mark.skipif(CPU != "x86_64", reason="the plan is for x86-64")
def test_doctor(machine, tmp_path):
    machine.healthy([RTX4090], version="550.54.14", cuda=12040)
    venv = Environment(tmp_path / "venv")
    runtime = venv.add(
        "nvidia-cuda-runtime", "13.0.96", venv.lib("nvidia/cu13/lib/libcudart.so.13")
    )
    main = venv.lib("torch/lib/libtorch_cuda.so", "sm_75 sm_80 sm_86 sm_90", [runtime])
    (venv.site / "torch/version.py").write_text("cuda = '13.0'\n")
    venv.add("torch", "2.11.0", main, requires=["nvidia-cuda-runtime"])
    run = machine.cuvet("--pypi-only", env={"VIRTUAL_ENV": venv.root})
    shown = re.search(
        r"^```text\n\$ cuvet --pypi-only\n(.*?)^```",
        (ROOT / "docs/doctor.md").read_text(),
        re.M | re.S,
    )
    assert (run.code, run.out.replace(str(tmp_path), "/srv")) == (1, shown[1])
