"""`pick`, on the built-in catalogue. Requests are bounded, so a refresh changes no answer."""

import json
import random
import shlex
import subprocess

import pytest
import tomllib
from builders import Venv, fatbin, library
from harness import CPU, ROOT, cuvet
from packaging.requirements import Requirement

TRIO = ("torch<2.12", "torchvision<0.27", "torchaudio<2.11.1")


def pick(wanted, gpu, driver, *flags, python="3.12", **options):
    gpus = [f"--gpu={name}" for name in gpu.split(",")]
    words = [wanted] if isinstance(wanted, str) else wanted
    system = ["--python-version", python] if python else []
    return cuvet("pick", *words, *gpus, "--driver", driver, *system, *flags, **options)


def versions(run):
    return {item["name"]: item["version"] for item in run.json["result"]["packages"]}


def reasons(run):
    return [item["reason"] for item in run.json["result"]["passed_over"]]


def commands(run):
    return [step["command"] for step in run.json["plans"][0]["steps"]]


@pytest.mark.parametrize(
    ("wanted", "gpu", "driver", "python", "expected"),
    [
        ("torch", "GTX 1080", "535", "3.11", "torch==2.7.1"),
        ("torch", "V100", "580", "3.12", "torch==2.10.0"),
        ("pytorch", "B200", "570", "3.9", "torch==2.8.0"),
        (TRIO, "H100", "550", "3.11", "torch==2.10.0 torchvision==0.25.0 torchaudio==2.10.0"),
        (TRIO, "H100", "580", "3.11", "torch==2.11.0 torchvision==0.26.0 torchaudio==2.11.0"),
        (("torch==2.5.1", "xformers"), "RTX 4090", "550", "3.11", "xformers==0.0.29.post1"),
        (("torch", "vllm"), "A100", "570", "3.12", "vllm==0.19.1 torch==2.10.0"),
        ("vllm<0.31", "H100", "580", "3.12", "vllm==0.30.0"),
        ("vllm==0.6.6.post1", "T4", "550", "3.11", "torch==2.5.1"),
        ("cupy", "T4", "470", "3.9", "cupy-cuda11x==13.6.0"),
        ("cupy==14.2.0", "T4", "580", "3.12", "cupy-cuda13x==14.2.0"),
        (("cupy==14.2.0", "torch==2.8.0"), "T4", "580", "3.12", "cupy-cuda12x==14.2.0"),
        ("jax<0.11", "A100", "580", "3.12", "jax-cuda13-plugin==0.10.2"),
        (
            "jax<0.11",
            "V100",
            "580",
            "3.12",
            "jax-cuda12-plugin==0.10.2 nvidia-cudnn-cu12==9.10.2.21",
        ),
        ("onnxruntime", "T4", "470", "3.10", "onnxruntime-gpu==1.18.1"),
        ("onnxruntime-gpu<1.33", "A100,B200", "595", "3.13", "onnxruntime-gpu==1.28.0"),
        ("numba-cuda==0.30.4", "V100", "580", "3.12", "nvidia-cuda-nvrtc-cu12==12.9.86"),
        (("faster-whisper<1.3", "cupy"), "H100", "550", "3.9", "faster-whisper==1.2.1"),
        ("xgboost", "V100", "580", "3.12", "xgboost==3.2.0"),
    ],
)
def test_the_newest_set_that_works(wanted, gpu, driver, python, expected):
    run = pick(wanted, gpu, driver, "--pypi-only", "--json", python=python)
    assert (run.code, run.codes) == (0, [])
    assert dict(pin.split("==") for pin in expected.split()).items() <= versions(run).items()
    assert not run.json["plans"][0]["needs_root"]


def test_it_says_why_later_releases_were_passed_over():
    said = reasons(pick(("torch<2.13", "vllm<0.12"), "A100", "570", "--pypi-only", "--json"))
    assert "torch 2.11.0 to 2.12.1 need driver 580" in said
    assert "torch 2.9.1 to 2.10.0 are ruled out by vllm 0.11.2, which asks for ==2.9.0" in said
    said = reasons(pick("torch", "V100", "535", "--pypi-only", "--json", python="3.10"))
    assert any(
        line.startswith("torch 2.11.0 to") and "no code for the V100" in line for line in said
    )


def test_an_extension_that_pins_no_torch_gets_the_one_it_is_for():
    run = pick(("torch==2.8.0", "torchcodec<0.9"), "A100", "570", "--pypi-only", "--json")
    assert versions(run)["torchcodec"] == "0.7.0"
    assert reasons(run) == ["torchcodec 0.8.0 to 0.8.1 are built for another torch"]
    assert versions(pick("torchcodec==0.5", "A100", "570", "--json"))["torch"].startswith("2.7.1")


def test_another_index_is_taken_where_it_is_newer():
    run = pick("torch<2.14", "V100", "580", "--json")
    index = "https://download.pytorch.org/whl/cu126"
    assert commands(run) == [f"pip install torch==2.13.0+cu126 --index-url {index}"]


def test_torchaudio_gets_the_cuda_minor_of_its_torch():
    picked = versions(pick("vllm<0.33", "A100", "570", "--json"))
    assert picked["torch"].split("+")[1] == picked["torchaudio"].split("+")[1]
    picked = versions(pick(("torchaudio==2.11.0", "torch"), "A100", "595", "--pypi-only", "--json"))
    assert picked["torch"] == "2.14.1"


def test_extras_and_loose_libraries_are_pinned():
    install = pick("tensorflow==2.20.0", "T4", "570", "--json").json["plans"][0]["install"]
    assert install[0] == "tensorflow[and-cuda]==2.20.0"
    assert any(pin.startswith("nvidia-cudnn-cu12==") for pin in install)
    assert pick("torch==2.8.0", "T4", "570", "--json").json["plans"][0]["install"] == [
        "torch==2.8.0"
    ]


def test_libraries_that_a_package_does_not_find_go_on_the_path(tmp_path):
    install, export = commands(pick("ctranslate2==4.4.0", "T4", "550", "--json"))
    assert "nvidia-cudnn-cu12==8." in install
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho '/my site'\n")
    python.chmod(0o755)
    done = subprocess.run(
        ["/bin/sh", "-c", f'{export}; echo "$LD_LIBRARY_PATH"'],
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "/my site/nvidia/cudnn/lib" in done.stdout.strip().split(":")


def test_where_nothing_fits_it_says_what_would():
    run = pick("torch<2.11", "A100", "470", "--pypi-only", "--json")
    assert (run.code, run.codes) == (1, ["no-such-build"])
    assert "torch 2.2.0 to 2.10.0 need driver 525" in run.findings[0]["evidence"]
    first, *others = run.json["plans"]
    assert (first["needs_root"], first["driver"], first["install"][0]) == (
        True,
        "525.60.13",
        "torch==2.10.0",
    )
    assert not any("install" in plan for plan in others)
    advice = " ".join(fix["summary"] for fix in run.findings[0]["fixes"])
    assert "--pypi-only" in advice
    assert "Python 3.11" in advice


@pytest.mark.parametrize(
    ("wanted", "gpu", "flags", "expected"),
    [
        ("vllm", "GTX 1080", [], "from source"),
        ("cupy-cuda13x", "T4", [], "ask for cupy-cuda12x"),
        ("torch==2.8.0", "T4", ["--glibc=2.17"], "glibc 2.28"),
        (("vllm==0.11.0", "torch==2.5.1", "cupy"), "A100", [], "vllm 0.11.0 requires torch==2.8.0"),
        ("torch==2.5.9", "T4", [], "has no release that meets torch==2.5.9"),
    ],
)
def test_other_reasons(wanted, gpu, flags, expected):
    run = pick(wanted, gpu, "570", "--pypi-only", *flags)
    assert run.code == 1
    assert expected in run.out


def test_a_driver_that_lacks_the_gpu_is_part_of_the_plan():
    run = pick("torch<2.11", "RTX 5090", "550", "--json")
    assert run.code == 1
    assert "driver-too-old-for-gpu" in run.codes
    assert run.json["plans"][0]["driver"].startswith("570")


def test_with_no_python_it_takes_the_first_that_fits():
    run = pick("torch", "A100", "470", "--pypi-only", "--json", python=None)
    assert (run.json["result"]["python"], run.json["result"]["python_assumed"]) == ("3.11", True)
    assert "numpy<2" in run.json["plans"][0]["install"]


def test_unknown_names_pass_through():
    wanted = (
        "torch==2.8.0",
        "Requests[socks] >= 2",
        "pywin32; sys_platform == 'win32'",
        "torchvison",
    )
    run = pick(wanted, "T4", "570", "--json")
    assert shlex.split(commands(run)[0])[2:] == ["torch==2.8.0", "requests[socks]>=2", "torchvison"]
    assert (run.code, run.json["result"]["unknown"]) == (0, ["requests", "torchvison"])
    assert "did you mean torchvision?" in run.findings[0]["message"]
    assert pick("requests", "T4", "570").code == 3


def test_a_source_archive_is_built_after_torch_and_is_not_checked():
    run = pick(("flash-attn", "torch==2.8.0"), "A100", "570", "--pypi-only", "--json")
    assert commands(run) == [
        "pip install torch==2.8.0",
        "pip install --no-build-isolation flash-attn",
    ]
    assert not run.json["plans"][0]["checked"]


def test_a_fleet_and_a_promise(tmp_path):
    nodes = tmp_path / "nodes.jsonl"
    nodes.write_text(
        "".join(
            json.dumps(
                {**json.loads(cuvet("snapshot", "--gpu", gpu, "--driver", driver).out), "name": gpu}
            )
            + "\n"
            for gpu, driver in (("H100", "580"), ("P100", "535"))
        )
    )
    assert (
        versions(cuvet("pick", "torch", "--machine", nodes, "--pypi-only", "--json"))["torch"]
        == "2.7.1"
    )
    promise = tmp_path / "pyproject.toml"
    promise.write_text('[tool.cuvet]\ngpus = ["T4", "RTX 5090"]\ndriver = "525"\n')
    assert (
        versions(cuvet("pick", "torch", "--promise", promise, "--pypi-only", "--json"))["torch"]
        == "2.10.0"
    )


def test_requirements_files_with_constraints(tmp_path):
    (tmp_path / "bounds.txt").write_text("torch<2.7\n")
    (tmp_path / "r.txt").write_text(
        "-c bounds.txt\r\nTorchVision  # pictures\r\ntqdm\r\n-e .\r\n", "utf-16"
    )
    run = pick((), "T4", "570", "-r", tmp_path / "r.txt", "--json")
    assert run.json["plans"][0]["install"] == ["torchvision==0.21.0", "torch==2.6.0", "tqdm"]


@pytest.mark.skipif(CPU != "x86_64", reason="the builds are those for x86-64")
def test_an_environment_keeps_what_fits(tmp_path):
    venv = Venv(tmp_path / "v", installer="uv")
    venv.torch(targets="sm_80 sm_90")
    words = ("--python", venv.root, "--pypi-only", "--json")
    run = pick(("torch", "torchvision"), "A100", "580", *words, python=None)
    assert versions(run) == {"torch": "2.5.1", "torchvision": "0.20.1"}
    assert commands(run)[0].startswith(f"uv pip install --python {venv.root}/bin/python ")
    assert pick("torch", "A100", "580", *words, python=None).json["plans"] == []
    assert versions(pick("torch<2.11", "B200", "580", *words, python=None))["torch"] == "2.10.0"
    assert (
        versions(pick("torch<2.9", "A100", "580", *words, "--fresh", python=None))["torch"]
        == "2.8.0"
    )


@pytest.mark.parametrize(
    ("files", "flags", "expected"),
    [
        ([], ["--installer=uv"], "uv pip install torch==2.8.0+cu126 --index-url {}"),
        (["uv.lock"], [], "uv add torch==2.8.0+cu126 --index pytorch-cu126={}"),
        (
            ["poetry.lock"],
            [],
            "poetry source add --priority=explicit pytorch-cu126 {} && "
            "poetry add --source pytorch-cu126 torch==2.8.0+cu126",
        ),
    ],
)
def test_the_installer_is_the_projects(tmp_path, files, flags, expected):
    for name in ["pyproject.toml", *files]:
        (tmp_path / name).touch()
    run = pick("torch==2.8.0", "P100", "570", "--json", *flags, cwd=tmp_path)
    assert commands(run) == [expected.format("https://download.pytorch.org/whl/cu126")]


def test_conda():
    run = pick("torch==2.4.1", "T4", "550", "--json", "--installer", "conda")
    assert commands(run)[0].startswith("conda install -y -c conda-forge 'pytorch=2.4.1=cuda120*'")
    run = pick(("torch==2.4.1", "xformers"), "T4", "550", "--json", "--installer", "conda")
    assert commands(run)[0].startswith("pip install torch==2.4.1")


def test_windows_takes_the_cuda_build():
    run = pick(("torch==2.8.0", "tqdm>=4"), "RTX 4090", "572.16", "--os=windows", "--json")
    assert "torch==2.8.0+cu12" in commands(run)[0]
    assert pick("torch", "RTX 4090", "572.16", "--os=windows", "--pypi-only").code == 1


def test_files():
    def made(form):
        run = pick(("torch==2.8.0", "cupy==14.2.0", "tqdm"), "P100", "570", "--format", form)
        assert run.code == 0
        assert "tqdm" in run.err
        return run.out

    index = "https://download.pytorch.org/whl/cu126"
    lines = [line for line in made("requirements").splitlines() if not line.startswith("#")]
    assert lines[:3] == [
        f"--extra-index-url {index}",
        "torch==2.8.0+cu126",
        "cupy-cuda12x[ctk]==14.2.0",
    ]
    assert "\ncupy-cuda12x==14.2.0\n" in made("constraints")
    project = tomllib.loads(made("pyproject"))
    assert project["project"]["dependencies"] == lines[1:]
    assert project["tool"]["uv"]["sources"] == {"torch": {"index": "pytorch-cu126"}}
    assert project["tool"]["uv"]["index"] == [
        {"name": "pytorch-cu126", "url": index, "explicit": True}
    ]
    assert "\nFROM python:3.12-bookworm\n" in made("dockerfile")


def test_no_file_is_written_where_nothing_fits():
    run = pick("torch", "A100", "470", "--pypi-only", "--format=requirements")
    assert (run.code, run.out) == (1, "")
    assert "no-such-build" in run.err


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["torch=2.5"],
        ["torch; rm -rf ~"],
        ["torch", "--format=html"],
        ["torch", "--installer=npm"],
        ["-r", "/no/such.txt"],
        ["torch", "--python=/no/such", "--python-version=3.12"],
    ],
)
def test_bad_input(words):
    assert cuvet("pick", *words, "--gpu=T4", "--driver=550").code == 2


def test_a_machine_with_no_gpu_has_to_be_described(machine):
    run = machine.cuvet("pick", "torch")
    assert run.code == 2
    assert "--gpu" in run.err


def test_every_pick_meets_its_request():
    rng = random.Random(13)
    names = ["torch", "torchvision", "torchaudio", "xformers", "vllm", "bitsandbytes", "triton"]
    picked = 0
    for _ in range(25):
        wanted = [name + rng.choice(["", "", "<2.9", ">=0.1"]) for name in rng.sample(names, 2)]
        gpu, driver = rng.choice(["T4", "A100", "H100", "V100"]), rng.choice(["535", "570", "580"])
        run = pick(wanted, gpu, driver, "--json", python=rng.choice(["3.10", "3.12"]))
        picked += run.code == 0
        for need in map(Requirement, wanted if run.code == 0 else []):
            assert need.specifier.contains(versions(run)[need.name]), (wanted, gpu, driver)
    assert picked >= 20


def test_two_drivers():
    run = pick("torch<2.12", "T4", "535", "--driver=580", "--pypi-only", "--json")
    assert [(one["version_before"], one["version"]) for one in run.json["upgrade"]["picks"]] == [
        ("2.10.0", "2.11.0")
    ]
    words = ["check", ROOT / "samples/ptx-only.so", "--json"]
    run = cuvet(*words, "--gpu=RTX 4090", "--driver=525", "--driver=550")
    assert (run.code, run.json["upgrade"]["verdict_before"]) == (0, "fail")
    assert [found["code"] for found in run.json["upgrade"]["mends"]] == ["ptx-too-new"]
    run = cuvet("doctor", "--gpu=V100", "--driver=580", "--driver=590")
    assert run.code == 1
    assert "breaks  the driver (590) no longer supports" in run.out
    assert cuvet("has", "memory-pools", "--driver=525", "--driver=550").code == 2


@pytest.mark.parametrize(
    ("wanted", "brought"),
    [("ultralytics", "torchvision"), ("accelerate", "torch"), ("torchao==0.13.0", "torch")],
)
def test_what_a_package_brings_is_picked_too(wanted, brought):
    assert brought in versions(pick(wanted, "T4", "550", "--pypi-only", "--json"))


def test_numpy_is_bounded_in_files_and_by_the_user():
    assert (
        "\nnumpy<2\n"
        in pick("torch==2.1.2", "T4", "550", "--format=requirements", python="3.11").out
    )
    run = pick(("torch==2.1.2", "numpy>=2"), "T4", "550", python="3.11")
    assert (run.code, "requires another numpy than numpy>=2" in run.out) == (1, True)
    assert versions(pick(("cupy", "numpy<2"), "T4", "550", "--json"))["cupy-cuda12x"] == "13.6.0"


@pytest.mark.skipif(CPU != "x86_64", reason="the builds are those for x86-64")
def test_what_is_kept_gets_the_libraries_that_it_lacks(tmp_path):
    venv = Venv(tmp_path / "v")
    needs = [library(tmp_path / "libcudart.so.12")]
    file = library(venv.site / "ctranslate2/_ext.cpython-312.so", fatbin("sm_75"), needs=needs)
    venv.install("ctranslate2", "4.9.4", file)
    run = pick("ctranslate2", "T4", "550", "--python", venv.root, "--json", python=None)
    assert any(pin.startswith("nvidia-cublas-cu12==") for pin in run.json["plans"][0]["install"])


def test_two_packages_have_to_agree_on_numpy():
    run = pick(("vllm==0.6.3.post1", "cupy"), "A100", "550", "--pypi-only", "--json", python="3.11")
    assert versions(run)["cupy-cuda12x"] == "13.6.0"


def test_a_source_archive_is_no_way_round_its_targets():
    assert pick("flash-attn", "T4", "550", python=None).code == 1


def test_releases_that_were_not_read_leave_it_open():
    run = pick("libcudf-cu12==25.4.0", "T4", "550", "--json")
    assert (run.code, run.codes) == (3, ["cannot-tell"])


@pytest.mark.parametrize(
    ("wanted", "flags", "expected"),
    [
        (("faster-whisper", "onnxruntime"), [], "overwrite each other"),
        ("torch==2.4.0", ["--gpu=RTX 5090"], "ask for no particular release"),
        ("jax", ["--os=windows"], "use WSL 2"),
        (("torch", "2.5.1"), [], "torch==2.5.1"),
        (ROOT / "README.md", [], "give it as -r"),
    ],
)
def test_what_it_says_instead(wanted, flags, expected):
    run = pick(wanted if isinstance(wanted, tuple) else (wanted,), "T4", "580", *flags)
    assert run.code
    assert expected in run.out + run.err


@pytest.mark.parametrize("wanted", ["xformers<=0.0.36", "bitsandbytes<=0.51.0"])
def test_an_unread_build_is_held_to_the_cuda_in_its_name(wanted):
    torch = versions(pick(wanted, "T4", "470", "--json", python="3.11"))["torch"]
    assert torch == "2.0.1" or torch.endswith("+cu118")


def test_torch_beside_it_gives_jax_no_gpu_on_windows():
    run = pick(("torch<2.12", "jax<0.12"), "RTX 4090", "576", "--os=windows", "--json")
    assert run.code != 0
    assert "WSL" in run.json["plans"][0]["summary"]


def test_tensorflow_before_its_extra_gets_its_libraries():
    steps = commands(pick("tensorflow==2.13.1", "T4", "535", "--json", python="3.11"))
    assert "nvidia-cudnn-cu11==8." in steps[0] and "LD_LIBRARY_PATH" in steps[1]


def test_tensorflow_gpu_is_tensorflow():
    run = pick("tensorflow-gpu<2.21", "T4", "535", "--json")
    assert "tensorflow[and-cuda]==2.20." in commands(run)[0]


def test_a_misspelt_name_alone_is_not_offered():
    run = pick("troch", "T4", "535", "--json")
    assert (run.code, run.json["plans"]) == (3, [])
