"""`--grid`: each cell and each release says what `check` or `pick` says of that machine."""

import csv
import json
import random

import pytest
from builders import fatbin, library
from harness import ROOT, SPECIMENS, cuvet

PTX_ONLY = ROOT / "samples/ptx-only.so"
WORKING = ("works", "jit", "warning")


def grid_of(*words):
    (grid,) = cuvet(*words, "--grid", "--json").json["grids"]
    return grid


def cells(grid):
    """Each as (target, one of its branches, state)."""
    return [
        (gpu["target"], branch, state)
        for gpu in grid["gpus"]
        for driver, state in zip(grid["drivers"], gpu["cells"], strict=True)
        for branch in sorted(set(driver["branches"].split("-")))
    ]


def own_cells(grid):
    return [
        (gpu["examples"], driver["branches"], state)
        for gpu in grid["gpus"]
        for driver, state in zip(grid["drivers"], gpu["cells"], strict=True)
        if gpu["own"] and driver["own"]
    ]


def test_a_files_cells_are_what_check_says(tmp_path):
    mixed = library(tmp_path / "mixed.so", fatbin("sm_60 sm_86 compute_90", "8.6"))
    paths = [PTX_ONLY, mixed, *random.Random(1).sample(sorted(SPECIMENS.glob("so/*")), 2)]
    seen = set()
    for path in paths:
        every = cells(grid_of("check", path, "--gpu=T4", "--driver=535"))
        for target, branch, state in random.Random(2).sample(every, 20):
            run = cuvet("check", path, "--gpu", target, "--driver", branch, "--json")
            unsupported = {"driver-too-old-for-gpu", "gpu-dropped-by-driver"} & set(run.codes)
            assert (state == "absent") == bool(unsupported), (path, target, branch)
            assert (state in WORKING) == (run.code == 0), (path, target, branch)
            seen.add(state)
    assert seen >= {"absent", "works", "jit", "driver", "no-code"}


def test_the_users_machine_is_marked():
    words = ("check", PTX_ONLY, "--gpu=RTX 4090", "--driver=535.104.05")
    assert own_cells(grid_of(*words)) == [("GeForce RTX 4090", "520-545", "driver")]
    assert "[driver]" in cuvet(*words, "--grid").out


def test_no_driver_is_advised_where_none_would_help():
    states = {state for target, _, state in cells(grid_of("check", PTX_ONLY)) if target == "sm_75"}
    assert states == {"no-code"}


@pytest.mark.parametrize(("driver", "branches"), [("450", "450"), ("565.57.01", "565")])
def test_a_branch_with_no_toolkit_or_before_the_grid_is_marked(driver, branches):
    grid = grid_of("check", PTX_ONLY, "--gpu=A100", "--driver", driver)
    ((_, found, _),) = own_cells(grid)
    assert found.startswith(branches)


def test_a_jetson_has_a_row_and_a_column_of_its_own():
    grid = grid_of("pick", "torch", "--gpu=Orin", "--driver=JetPack 6.2", "--python-version=3.10")
    assert own_cells(grid) == [("Orin", "L4T 36.4.3", "works")]
    assert {gpu["cells"][-1] for gpu in grid["gpus"] if not gpu["own"]} == {"absent"}


@pytest.mark.parametrize("words", [("check", PTX_ONLY), ("pick", "torch<2.9")])
def test_the_rest_of_the_answer_stays(words):
    words = (*words, "--gpu=H100", "--driver=535", "--json")
    with_grid = cuvet(*words, "--grid")
    assert with_grid.code == cuvet(*words).code
    assert {k: v for k, v in with_grid.json.items() if k != "grids"} == cuvet(*words).json


def test_a_requirements_file(tmp_path):
    (tmp_path / "requirements.txt").write_text("torch==2.5.1\n")
    found = cells(grid_of("check", tmp_path / "requirements.txt", "--gpu=T4", "--driver=550"))
    states = {(target, branch): state for target, branch, state in found}
    assert [states[key] for key in [("sm_75", "470"), ("sm_90", "525"), ("sm_120", "570")]] == [
        "driver",
        "works",
        "no-code",
    ]


def test_a_file_that_was_not_read_works_nowhere(tmp_path):
    (tmp_path / "cut.so").write_bytes(PTX_ONLY.read_bytes()[:3000])
    run = cuvet("check", tmp_path / "cut.so", PTX_ONLY, "--gpu=A100", "--grid", "--json")
    assert run.code == 2
    assert not {state for _, _, state in cells(run.json["grids"][0])} & set(WORKING)


@pytest.mark.parametrize(
    "wanted", ["torch==2.5.1", "torch==2.11.0", "vllm==0.11.0", "cupy==14.2.0"]
)
def test_a_builds_cells_are_what_pick_says(wanted):
    flags = ("--python-version=3.12", "--pypi-only")
    grid = grid_of("pick", wanted, "--gpu=H100", "--driver=580", *flags)
    judged = [cell for cell in cells(grid) if cell[2] not in ("absent", "unknown")]
    for target, branch, state in random.Random(3).sample(judged, 8):
        run = cuvet("pick", grid["build"], "--gpu", target, "--driver", branch, *flags)
        assert (state in WORKING) == (run.code == 0), (target, branch, state)


def test_releases_are_what_pick_says():
    machine = ("--gpu=V100", "--driver=535", "--python-version=3.11")
    grid = grid_of("pick", "torch<2.13", *machine)
    releases = [release for release in grid["releases"] if release["read"]]
    assert {release["state"] for release in releases} == {"works", "fails"}
    for release in random.Random(4).sample(releases, 10):
        run = cuvet("pick", f"torch=={release['version']}", *machine, "--json")
        assert (release["state"] == "works") == (run.code == 0), release
        if release["fitting"]:
            assert run.json["result"]["packages"][0]["requirement"] in release["fitting"]


def test_no_release_works_on_a_driver_that_predates_the_gpu():
    grid = grid_of("pick", "torch<2.9", "--gpu=RTX 5090", "--driver=550")
    assert "works" not in {release["state"] for release in grid["releases"]}
    assert any("a driver that runs" in release["remark"] for release in grid["releases"])


def test_what_cannot_be_read_gets_none():
    assert cuvet("check", ROOT / "LICENSE", "--gpu=T4", "--grid", "--json").json["grids"] == []


def test_a_family_lists_each_members_releases():
    grid = grid_of("pick", "cupy-cuda13x==14.2.0", "--gpu=T4", "--driver=550")
    release = next(each for each in grid["releases"] if each["version"] == "14.2.0")
    assert grid["build"].startswith("cupy-cuda13x")
    assert own_cells(grid)[0][2] == "driver"
    assert release["fitting"] == ["cupy-cuda12x[ctk]==14.2.0"]


def test_a_package_that_is_not_in_the_catalogue_has_none():
    assert cuvet("pick", "requests", "--gpu=T4", "--grid", "--json").json["grids"] == []


def test_a_fleet_or_a_file_format_is_refused():
    nodes = "".join(
        json.dumps({"snapshot": 1, "name": name, "gpus": [{"name": "Tesla T4"}]}) + "\n"
        for name in "ab"
    )
    for words in [
        ("check", PTX_ONLY, "--machine=-"),
        ("check", PTX_ONLY, "--gpu=T4", "--format=junit"),
        ("pick", "torch", "--machine=-"),
        ("pick", "torch", "--gpu=T4", "--format=requirements"),
    ]:
        run = cuvet(*words, "--grid", stdin=nodes)
        assert (run.code, "--grid" in run.err) == (2, True)


def test_each_example_is_of_its_row():
    lines = (ROOT / "data/architectures.tsv").read_text().splitlines()
    for row in csv.DictReader([line for line in lines if line[0] != "#"], delimiter="\t"):
        for name in row["examples"].split(", ") if row["examples"] != "-" else []:
            assert row["target"] in cuvet("lookup", "gpu", name).out, name
