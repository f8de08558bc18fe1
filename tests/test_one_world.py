"""One world gives one cause and one plan, whichever command is asked and however it was filled."""

import json
import random
import re

import pytest
from builders import Venv, fatbin, library
from harness import CPU, ROOT, SPECIMENS, cuvet

GPUS = {
    "Tesla K80": 37,
    "NVIDIA GeForce GTX 1080": 61,
    "Tesla V100-SXM2-16GB": 70,
    "Tesla T4": 75,
    "NVIDIA A100-SXM4-80GB": 80,
    "NVIDIA GeForce RTX 4090": 89,
    "NVIDIA H100 80GB HBM3": 90,
    "NVIDIA GeForce RTX 5090": 120,
}
DRIVERS = {
    "470.82.01": "11.4",
    "525.116.04": "12.0",
    "535.104.05": "12.2",
    "550.54.15": "12.4",
    "570.124.06": "12.8",
    "580.95.05": "13.0",
    "590.44.01": "13.1",
}
VARIABLES = [
    *[""] * 6,
    "CUDA_FORCE_PTX_JIT=1",
    "CUDA_VISIBLE_DEVICES=0",
    "CUDA_VISIBLE_DEVICES=1",
    "CUDA_VISIBLE_DEVICES=0,0",
]
# Official builds, with the machine code that they hold.
TORCHES = {
    "2.5.1+cu118": ("11.8", "sm_37 sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90"),
    "2.6.0+cu126": ("12.6", "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90"),
    "2.8.0+cu129": ("12.9", "sm_70 sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"),
    "2.10.0+cu130": ("13.0", "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"),
    "2.8.0+cpu": (None, ""),
}
NO_IMAGE = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"
H100 = "NVIDIA H100, driver 580.95.05\n"
UNAVAILABLE = "torch.cuda.is_available() returns False\n"


def snapshot(path, *nodes):
    """Each node is (its GPUs' names, its driver)."""
    lines = [
        {
            "snapshot": 1,
            "name": f"gpu{number}",
            "gpus": [{"name": name} for name in gpus],
            "driver": {"version": driver},
        }
        for number, (gpus, driver) in enumerate(nodes)
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def explain(text):
    return cuvet("explain", "--json", "-", stdin=text)


def built_by(cuda, unit):
    """A cubin's e_version is its toolkit."""
    return unit.replace(b"\xbe\0\x7c", b"\xbe\0" + bytes([int(cuda.replace(".", ""))]))


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    made = {}
    for version, (cuda, targets) in TORCHES.items():
        venv = made[version] = Venv(tmp_path_factory.mktemp("torch") / "venv")
        needs = [library(venv.root / f"lib/libcudart.so.{cuda[:2]}")] if cuda else []
        units = [built_by(cuda, fatbin(targets))] if cuda else []
        flags = [f"-Wl,-rpath,{venv.root}/lib"]
        file = library(venv.site / "torch/lib/libtorch_cuda.so", *units, needs=needs, flags=flags)
        (venv.site / "torch/version.py").write_text(f"cuda = {cuda!r}\nhip = None\n")
        venv.install("torch", version, file)
    return made


def pasted(gpus, driver, variable, torch, error):
    """The world as its user would report it."""
    rule = "+" + "-" * 77 + "+\n"
    smi = f"| NVIDIA-SMI {driver}   Driver Version: {driver}   CUDA Version: {DRIVERS[driver]} |\n"
    for number, name in enumerate(gpus):
        smi += f"|   {number}  {name:<30} Off | 00000000:0{number}:00.0 Off |    N/A |\n{rule}"
    packages = f"Package Version\n------- -------\npip     24.0\ntorch   {torch}\n"
    return (
        f"$ python --version\nPython 3.12.3\n$ nvidia-smi\n{rule}{smi}$ pip list\n{packages}"
        f"$ {variable} python train.py\n{error}\n"
    )


def gist(plan):
    commands = " ".join(step["command"] or "" for step in plan["steps"])
    return (
        plan["checked"],
        plan["needs_root"],
        plan.get("install"),
        plan.get("remove"),
        plan.get("driver"),
        re.findall(r"unset \w+|cuda-compat>=[\d.]+", commands),
    )


@pytest.mark.skipif(CPU != "x86_64", reason="the builds are those for x86-64")
@pytest.mark.parametrize("seed", range(120))
def test_explain_gives_the_cause_and_plan_that_doctor_gives(seed, environments, tmp_path):
    dice = random.Random(seed)
    gpus = dice.choices(list(GPUS), k=dice.choice([1, 1, 2]))
    driver, variable, torch = (dice.choice(list(all)) for all in (DRIVERS, VARIABLES, TORCHES))
    flags = ["--machine", snapshot(tmp_path / "machine.json", (gpus, driver))]
    flags += ["--env", variable] if variable else []
    doctor = cuvet("doctor", "--json", "--python", environments[torch].root, *flags).json
    errors = [found for found in doctor["findings"] if found["severity"] == "error"]
    foreseen = (
        re.search(r'you will see: "([^"]*)"', "\n".join(errors[0]["evidence"])) if errors else None
    )
    error = f"RuntimeError: CUDA error: {foreseen[1]}" if foreseen and seed % 2 else ""
    explained = explain(pasted(gpus, driver, variable, torch, error)).json
    assert [found["code"] for found in explained["findings"][:1]] == [e["code"] for e in errors[:1]]
    if errors:
        assert list(map(gist, explained["plans"][:1])) == list(map(gist, doctor["plans"][:1]))


def carry_out(plan, files, nodes, folder):
    """Does what a plan's JSON says, with none of cuvet's own model; None if it cannot."""
    nodes, files = list(nodes), list(files)
    for step in plan["steps"]:
        line = step["command"] or step.get("example") or ""
        if found := re.search(
            r"(?:on (\S+): )?install (?:driver|a driver of branch) ([\d.]+)", step["summary"]
        ):
            chosen = re.findall(r"\d+", found[1] or "")
            if "-" in (found[1] or ""):
                chosen = range(int(chosen[0]), int(chosen[1]) + 1)
            numbers = list(map(int, chosen)) or range(len(nodes))
            nodes = [
                (gpus, found[2] if n in numbers else old) for n, (gpus, old) in enumerate(nodes)
            ]
        elif targets := re.findall(r"code=(\w+)", line):
            release = re.search(r"with CUDA ([\d.]+)", step["summary"])
            ptx = cuvet("lookup", "--json", "--tables", "cuda", release[1] if release else "12.4")
            for number, file in enumerate(files):
                if file.name in step["summary"] or "more" in step["summary"]:
                    files[number] = folder / file.name
                    files[number].write_bytes(fatbin(" ".join(targets), ptx.json["result"]["ptx"]))
        else:
            return None
    return files, nodes


@pytest.mark.parametrize("seed", range(40))
def test_a_checked_plan_carried_out_as_printed_passes(seed, tmp_path):
    dice = random.Random(seed)
    modern, drivers = list(GPUS)[2:], list(DRIVERS)[1:]
    nodes = [
        (dice.sample(modern, dice.choice([1, 2])), dice.choice(drivers))
        for _ in range(dice.choice([1, 2]))
    ]
    files = [tmp_path / f"{name}.fatbin" for name in "abc"[: dice.randint(1, 3)]]
    for file in files:
        targets = dice.sample(["sm_70", "sm_80", "sm_90", "compute_70", "compute_80"], 2)
        file.write_bytes(fatbin(" ".join(targets), "8.4"))
    before = cuvet("check", "--json", *files, "--machine", snapshot(tmp_path / "old.json", *nodes))
    assert bool(before.json["plans"]) == (before.code == 1) or not before.findings[0]["fixes"]
    for number, plan in enumerate(before.json["plans"]):
        folder = tmp_path / str(number)
        folder.mkdir()
        if plan["checked"] and (after := carry_out(plan, files, nodes, folder)):
            machine = snapshot(folder / "new.json", *after[1])
            assert cuvet("check", *after[0], "--machine", machine).code == 0, plan


def ptx_file(folder, version):
    file = folder / f"{version}.fatbin"
    file.write_bytes(fatbin("compute_70", version))
    return file


def test_one_driver_mends_three_files(tmp_path):
    files = [ptx_file(tmp_path, version) for version in ("8.4", "9.1", "9.0")]
    plans = cuvet("check", "--json", *files, "--gpu", "H100", "--driver", "535").json["plans"]
    assert [plan.get("driver") for plan in plans] == [None, None, "590.44.01"]
    assert [(plan["checked"], len(plan["steps"])) for plan in plans] == [(True, 1)] * 3


@pytest.mark.parametrize("variable", ["CUDA_DEVICE_ORDER=PCI_BUS_ID", "CUDA_VISIBLE_DEVICES=1"])
def test_no_driver_is_advised_that_drops_the_other_gpu(tmp_path, variable):
    machine = snapshot(tmp_path / "m.json", (["Tesla V100-SXM2-16GB", "H100"], "535.104.05"))
    words = ("check", "--json", "--machine", machine, "--env", variable)
    assert [p.get("driver") for p in cuvet(*words, ptx_file(tmp_path, "9.1")).json["plans"]][
        -1
    ] is None
    last = cuvet(*words, ptx_file(tmp_path, "8.4")).json["plans"][-1]
    assert last["summary"] == "install driver 550.54.14 or later, up to branch 580"


def test_a_gate_gets_one_rebuild_for_every_promised_gpu():
    gpus = ("--gpu", "T4", "--gpu", "A100", "--gpu", "RTX 5090")
    answer = cuvet("check", "--json", ROOT / "samples/ptx-only.so", *gpus, "--driver", "525").json
    (step,) = answer["plans"][0]["steps"]
    assert re.findall(r"code=(\w+)", step["command"]) == ["sm_75", "sm_80", "sm_120"]
    assert {found["fixes"][0]["summary"] for found in answer["findings"] if found["fixes"]} == {
        step["summary"]
    }


def test_a_fleets_plan_names_the_nodes_that_need_a_driver(tmp_path):
    nodes = [(["RTX 4090"], driver) for driver in ("535.104.05", "580.95.05", "525.116.04")]
    fleet = snapshot(tmp_path / "fleet.jsonl", *nodes)
    plans = cuvet("check", "--json", ptx_file(tmp_path, "8.4"), "--machine", fleet).json["plans"]
    assert plans[-1]["summary"] == "on gpu[0,2]: install driver 550.54.14 or later"


def test_a_fleet_says_each_cause_and_each_driver_once(tmp_path):
    nodes = [
        (["T4"], "535.104.05"),
        (["T4"], "550.54.15"),
        (["B200"], "535"),
        (["RTX 5090"], "535"),
    ]
    file = tmp_path / "a.fatbin"
    file.write_bytes(fatbin("sm_100 sm_120"))
    answer = cuvet("check", "--json", file, "--machine", snapshot(tmp_path / "f.jsonl", *nodes))
    assert answer.codes.count("no-kernel-image") == 1
    drivers = [
        step for step in answer.json["plans"][0]["steps"] if "install driver" in step["summary"]
    ]
    assert [step["summary"] for step in drivers] == ["on gpu[2-3]: install driver 570.26 or later"]


def test_a_package_has_one_finding_for_absent_code(tmp_path):
    venv = Venv(tmp_path / "venv")
    linked = venv.site / "planner/a.so"
    plain = library(venv.site / "planner/b.so", fatbin("sm_80"))
    linked.write_bytes((SPECIMENS / "so/12.9-sm80-dlto.so").read_bytes())
    venv.install("planner", "1.0", linked, plain)
    run = cuvet("check", "--json", venv.site, "--gpu", "T4", "--driver", "580")
    (finding,) = [found for found in run.findings if found["code"] == "no-kernel-image"]
    assert len(finding["files"]) == 2 and "error 209" in finding["evidence"][-1]


def test_a_variable_and_what_lies_behind_it_make_one_plan():
    machine = ("--gpu", "RTX 4090", "--driver", "525", "--env", "CUDA_VISIBLE_DEVICES=3")
    answer = cuvet("check", "--json", ROOT / "samples/ptx-only.so", *machine).json
    assert [found["code"] for found in answer["findings"]] == ["no-device"]
    first, second = answer["plans"][0]["steps"]
    assert first["command"] == "unset CUDA_VISIBLE_DEVICES" and "sm_89" in second["command"]


def test_the_text_ends_in_the_plan_and_says_each_fix_once(tmp_path):
    files = [ptx_file(tmp_path, version) for version in ("8.4", "9.0")]
    text = cuvet("check", *files, "--gpu", "RTX 4090", "--driver", "535").out
    assert "fix:" not in text and text.count("\nplan, checked, with no root: ") == 1
    assert text.endswith("or, checked, as root: install driver 580.65.06 or later\n")


def first_plan(*words):
    answer = cuvet(words[0], "--json", *words[1:]).json
    plan, fix = answer["plans"][0], answer["findings"][0]["fixes"][0]
    assert fix["summary"].startswith(plan["steps"][0]["summary"])
    return plan


def test_a_rebuild_with_another_toolkit_gets_that_toolkit():
    plan = first_plan("check", SPECIMENS / "so/13.0-sm90.so", "--gpu", "H100", "--driver", "535")
    assert re.search(r"cuda-version=12\.2 .*CUDA_HOME=.*code=sm_90", plan["steps"][0]["command"])


def test_a_cubins_target_is_replaced_and_not_added_to():
    plan = first_plan(
        "check", SPECIMENS / "cubin/13.0-sm89.cubin", "--gpu", "H100", "--driver", "580"
    )
    assert plan["steps"][0]["command"] is None and "code=sm_90" in plan["steps"][0]["example"]


def test_code_for_one_gpus_own_instructions_may_not_compile_for_another():
    file = SPECIMENS / "so/12.9-sm90a-stripped.so"
    plan = first_plan("check", file, "--gpu", "H100", "--gpu", "B200", "--driver", "580")
    assert not plan["checked"] and "code=sm_90a " in plan["steps"][0]["command"]


def test_forced_jit_is_unset_before_anything_is_rebuilt():
    machine = ("--gpu", "V100", "--driver", "580", "--env", "CUDA_FORCE_PTX_JIT=1")
    unset, rebuild = first_plan("check", SPECIMENS / "so/13.0-sm90.so", *machine)["steps"]
    assert unset["command"] == "unset CUDA_FORCE_PTX_JIT" and "CUDA 12.9" in rebuild["summary"]


@pytest.mark.parametrize(
    "words",
    [
        "--cuda 13.2 --host gcc-14.2.0 --glibc 2.35 --gpu sm_61 --driver 550.54.14",
        "--cuda 12.8 --host clang-18 --glibc 2.41 --gpu A100 --driver 470.82.01",
    ],
)
def test_the_first_fix_is_the_first_plan_where_its_steps_overlap(words):
    assert first_plan("build", *words.split())["checked"]


def test_no_one_driver_is_named_for_nodes_that_need_different_ones(tmp_path):
    fleet = snapshot(tmp_path / "f.jsonl", (["Tesla K80"], "550.54.15"), (["B200"], "550.54.15"))
    plan = cuvet("doctor", "--json", "--machine", fleet).json["plans"][0]
    assert len(plan["steps"]) == 2 and "driver" not in plan


def test_a_gates_driver_step_names_the_gpus_that_it_is_for():
    gpus = ("--gpu", "B200", "--gpu", "K80", "--driver", "550.54.14")
    plan = first_plan("check", SPECIMENS / "so/13.0-sm90.so", *gpus)
    assert plan["steps"][0]["summary"].startswith("for Tesla K80") and "driver" not in plan


def test_a_dropped_target_that_no_gpu_needs_is_taken_out():
    plan = first_plan(
        "explain", "nvcc 10.0: nvcc fatal : Unsupported gpu architecture 'compute_20'"
    )
    assert plan["summary"].startswith("remove sm_20 from") and not plan["checked"]


def test_diff_plans_for_a_gpu_that_ran_in_part():
    old, new = SPECIMENS / "so/13.0-two-units-sm90-and-sm80.so", SPECIMENS / "so/12.0-sm80.so"
    assert "sm_90" in first_plan("diff", old, new)["summary"]


def test_advice_says_that_it_is_not_checked_and_holds_no_placeholder():
    plan = explain("CUDA error: device-side assert triggered\n").json["plans"][0]
    assert not plan["checked"]
    assert plan["steps"][0]["command"] is None and plan["steps"][0]["example"].endswith("...")


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        (f"{H100}CUDA_FORCE_PTX_JIT=1\n{NO_IMAGE}", "no-kernel-image", "unset CUDA_FORCE_PTX_JIT"),
        (f"RTX 5090\nCUDA_FORCE_PTX_JIT=1\n{NO_IMAGE}", "no-kernel-image", "unset CUDA_FORCE_PTX"),
        (f"CUDA_VISIBLE_DEVICES=0,0\n{H100}{UNAVAILABLE}", "no-device", "unset CUDA_VISIBLE"),
        (f"{H100}$ pip list\njax    0.7.2\njaxlib 0.7.2\n>>> 1\n", "cpu-only-build", r"jax\[cuda1"),
        (
            "RTX 3090, driver 470.82.01\nAn NVIDIA GPU may be present on this machine, but a "
            "CUDA-enabled jaxlib is not installed. Falling back to cpu.\n",
            "cpu-only-build",
            r"driver 5\d\d|cuda11",
        ),
        (
            "SLURM_JOB_ID=7\nCUDA_VISIBLE_DEVICES=NoDevFiles\n"
            "RuntimeError: No CUDA GPUs are available",
            "no-device",
            r"^(?!.*unset).*--gres",
        ),
    ],
)
def test_pasted_facts_are_judged(text, cause, fix):
    first = explain(text).findings[0]
    assert first["code"] == cause
    assert re.search(fix, json.dumps(first["fixes"][0]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f'{H100}torch 2.8.0+cu128, TORCH_CUDA_ARCH_LIST="7.5 8.0+PTX"\n'
            "CUBLAS_STATUS_NOT_INITIALIZED",
            "no-kernel-image",
        ),
        (
            f"{H100}CUDA_VISIBLE_DEVICES=1\n"
            f"| 0 NVIDIA H100 On |\n| 1 NVIDIA H100 On |\n{UNAVAILABLE}",
            "no-device",
        ),
        (f"{H100}$ pip list\njax 0.7.2\njax-cuda12-plugin 0.7.2\njaxlib 0.7.2\n", "cpu-only-build"),
    ],
)
def test_pasted_facts_rule_a_cause_out(text, cause):
    assert cause not in explain(text).codes
