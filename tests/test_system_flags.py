"""--cuda, --python-version, --glibc, --cpu and --os."""

import json

import pytest
from harness import cuvet


def test_they_describe_the_host():
    run = cuvet("snapshot", "--gpu", "H100", "--cpu", " ARM64", "--glibc", "2.28", "--os", "WSL")
    host = json.loads(run.out)["host"]
    assert (host["cpu"], host["glibc"], host["wsl"]) == ("aarch64", "2.28", True)


def test_alone_they_amend_this_machine(machine):
    snapshot = json.loads(machine.healthy().cuvet("snapshot", "--glibc", "2.17").out)
    assert (len(snapshot["gpus"]), snapshot["host"]["glibc"]) == (1, "2.17")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("cuda", "new"),
        ("cuda", "12040"),
        ("python-version", "312"),
        ("python-version", ""),
        ("glibc", "musl"),
        ("cpu", "riscv64"),
        ("os", "macos"),
    ],
)
def test_a_bad_value_is_refused(flag, value):
    run = cuvet("doctor", "--gpu", "H100", f"--{flag}", value)
    assert run.code == 2
    assert f'--{flag}: "{value}" is not' in run.err


def test_build_lists_each_of_its_own_once():
    assert cuvet("build", "--help").out.count("  --cuda VERSION") == 1


@pytest.mark.parametrize(
    ("name", "target"),
    [("RTX 3060 12GB", "sm_86"), ("2x A100", "sm_80"), ("8 \u00d7 H100", "sm_90")],
)
def test_a_gpu_with_its_memory_or_its_count(name, target):
    assert target in cuvet("lookup", "gpu", name).out


def test_python_by_name():
    run = cuvet("pick", "torch==2.5.1", "--gpu=T4", "--python-version", "Python 3.10", "--json")
    assert run.json["result"]["python"] == "3.10"
