"""What cuvet runs, what it shows of its user, and what it makes of a user's rows."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from builders import Venv
from harness import CUVET, SPECIMENS, Recorded, cuvet, environment
from test_library import PLAIN


@pytest.fixture
def project(tmp_path: Path) -> Path:
    """A folder with a .venv, each of whose tools leaves the file `ran` there."""
    venv = Venv(tmp_path / "project/.venv")
    for name in ("nvcc", "ptxas", "gcc"):
        tool = venv.site / "nvidia/cu13/bin" / name
        tool.parent.mkdir(parents=True, exist_ok=True)
        tool.write_text(f"#!/bin/sh\ntouch {tmp_path}/project/ran\n")
        tool.chmod(0o755)
    (venv.site / "nvidia/cu13/include").mkdir()
    (venv.site / "nvidia/cu13/include/cuda_runtime_api.h").write_text(
        "#define CUDART_VERSION 13000\n"
    )
    return tmp_path / "project"


@pytest.mark.parametrize(
    "words",
    [
        "lookup gpu T4",
        "lookup ptx 9.9",
        "doctor",
        "doctor --python .venv",
        "flags --gpu T4",
        "build --gpu T4",
        "build . --gpu T4",
        "audit",
        "explain --here 209",
        "snapshot --packages",
        "check .venv",
    ],
)
def test_nothing_runs_from_an_environment_that_is_not_activated(
    machine: Recorded, project: Path, words: str
) -> None:
    (project / "k.cu").write_text("__global__ void k() {}\n")
    machine.healthy().cuvet(*words.split(), cwd=project)
    assert not (project / "ran").exists()


def test_its_version_is_read_and_its_trial_waits(machine: Recorded, project: Path) -> None:
    assert machine.cuvet("--json", cwd=project).json["toolkits"][0]["version"] == "13.0"
    run = machine.cuvet("build", "--gpu=T4", cwd=project)
    assert (run.code, "not activated" in run.out) == (3, True)
    machine.cuvet("build", "--gpu=T4", cwd=project, env={"VIRTUAL_ENV": project / ".venv"})
    assert (project / "ran").exists()


@pytest.mark.parametrize("words", ["doctor", "has bf16", "explain --here 209", "run false"])
def test_a_report_masks_its_machine_as_a_snapshot_does(machine: Recorded, words: str) -> None:
    env = {
        "LD_LIBRARY_PATH": "/home/carol/lib",
        "USER": "carol",
        "CUDA_VISIBLE_DEVICES": "GPU-1f2e3d4c-aaaa",
    }
    command, *rest = words.split()
    shown = str(machine.healthy().cuvet(command, "--json", *rest, env=env).json["machine"])
    assert "GPU-..." in shown
    assert "carol" not in shown
    assert "1f2e" not in shown


@pytest.mark.parametrize("folder", ["lib", "lib/python3.12", "", "torch"])
@pytest.mark.parametrize("named", [False, True])
def test_a_closed_folder_is_not_an_empty_one(
    machine: Recorded, tmp_path: Path, folder: str, named: bool
) -> None:
    venv = Venv(tmp_path / "venv")
    venv.torch(cuda=None)
    closed = (venv.root if folder.startswith("lib") else venv.site) / folder
    closed.chmod(0)
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run(
        [*drop, *CUVET, "doctor", *["--python", str(venv.root)] * named],
        capture_output=True,
        text=True,
        env=environment({**machine.healthy().env, "VIRTUAL_ENV": venv.root}),
        check=False,
    )
    closed.chmod(0o700)
    assert (done.returncode, "no CUDA libraries" in done.stdout) == (2, False)
    assert f"{closed.name}: the folder cannot be read" in done.stdout


@pytest.mark.parametrize(("written", "target"), [("12", "sm_120"), ("9", "sm_90"), ("89", "sm_89")])
def test_a_capability_without_its_decimal(tmp_path: Path, written: str, target: str) -> None:
    (tmp_path / "gpus.tsv").write_text(f"name\tcompute_capability\nGeForce RTX 6090\t{written}\n")
    file = SPECIMENS / "fatbin/13.0-sm90.fatbin"
    run = cuvet("check", "--json", file, "--gpu=RTX 6090", env={"CUVET_DATA": tmp_path})
    assert run.json["files"][0]["results"][0]["gpu"] == target


@pytest.mark.parametrize(
    ("table", "rows", "said"),
    [
        ("symptoms", "symptom\tcauses\nmine\tno-drivr=80", 'cause "no-drivr"'),
        ("symptoms", "symptom\tcauses\nmine\tno-driver=80/~on-widows", 'condition "on-widows"'),
        ("remedies", "cause\tsummary\nno-drivr\tcall IT", 'cause "no-drivr"'),
        ("remedies", "cause\twhen\tsummary\nno-driver\tsn>=90\tcall IT", 'condition "sn"'),
        ("signatures", "symptom\tpattern\nno-drivr\tgone away", 'symptom "no-drivr"'),
        ("remedies", "cause\twhen\tsummary\nno-driver\t~on-windows/sm>=90\tcall IT", None),
    ],
)
def test_a_misspelt_name_in_a_row(tmp_path: Path, table: str, rows: str, said: str | None) -> None:
    (tmp_path / f"{table}.tsv").write_text(rows + "\n")
    run = cuvet("explain", "--json", "209", env={"CUVET_DATA": tmp_path})
    assert run.codes[0] == "no-kernel-image"
    warned = [found["message"] for found in run.findings if found["code"] == "unknown-in-row"]
    assert warned == [f"{tmp_path}/{table}.tsv:2: cuvet knows no {said}"] * bool(said)


@pytest.mark.parametrize(("cells", "said"), [("gpus\t8.9", "loaded"), ("gpu\tAda", "first_gpu")])
def test_a_misspelt_value_in_a_row_of_modules(tmp_path: Path, cells: str, said: str) -> None:
    (tmp_path / "modules.tsv").write_text(f"package\tmodule\tloaded\tfirst_gpu\nx\t*\t{cells}\n")
    run = cuvet("lookup", "gpu", "T4", env={"CUVET_DATA": tmp_path})
    assert (run.code, f"modules.tsv:2: {said}: " in run.err) == (2, True)


@pytest.mark.skipif(not PLAIN, reason="needs a native build with no sanitizer")
def test_a_python_host_outlives_a_crash_in_nvml(
    machine: Recorded, python: Callable[[str], str]
) -> None:
    machine.healthy(crash="nvmlInit_v2")
    assert python("print(bool(cuvet.machine(in_child=True).has('bf16')))") == "False\n"
