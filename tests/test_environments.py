"""Healthy environments get no error or warning, and broken ones get their one cause."""

import json
import os
import zipfile

import pytest
from builders import Venv, fatbin, library
from harness import cuvet

H100 = ("--gpu", "H100", "--driver", "580.95.05")
OLD_H100 = ("--gpu", "H100", "--driver", "550.54.15")
B200 = ("--gpu", "B200", "--driver", "580.95.05")
A100 = ("--gpu", "A100", "--driver", "580.95.05")
NONE = ("--cuda", "none")
OLD_SYMBOL = "_ZN3c104Type3oldEv"


class Environment(Venv):
    """Its records give sizes, as a real installer's do."""

    def add(self, name, version, *files, requires=(), **info):
        record = "".join(f"{f.relative_to(self.site)},,{f.stat().st_size}\n" for f in files)
        lines = "".join(f"Requires-Dist: {line}\r\n" for line in requires)
        metadata = f"Name: {name}\r\n{lines}\r\nRequires-Dist: in-the-readme\r\n"
        wheel = "Tag: py3-none-manylinux_2_28_x86_64\n"
        self.install(name, version, RECORD=record, METADATA=metadata, WHEEL=wheel, **info)
        return files[0] if files else None

    def lib(self, path, targets="", needs=(), **options):
        units = [fatbin(targets)] if targets else []
        return library(self.site / path, *units, needs=needs, **options)

    def stub(self, soname, **options):
        """To link with; it is nowhere that is searched."""
        return library(self.root.parent / "stubs" / soname, **options)

    def nvidia(self, name, version, soname, targets="", **options):
        folder = name.removeprefix("nvidia-").split("-cu1")[0].replace("-", "_")
        return self.add(
            name, version, self.lib(f"nvidia/{folder}/lib/{soname}", targets, **options)
        )

    def framework(self, name, version, path, major=12, needs=(), **options):
        """A package with its own runtime, so that it needs no other."""
        runtime = self.lib(f"{name}.libs/libcudart.so.{major}")
        main = self.lib(path, "sm_70 sm_90 sm_100", [runtime, *needs])
        return self.add(name, version, main, runtime, **options)

    def pytorch(self, version="2.8.0", cuda="12.8", more=(), needs=(), **options):
        major = cuda.split(".")[0]
        runtime = self.nvidia(f"nvidia-cuda-runtime-cu{major}", cuda, f"libcudart.so.{major}")
        main = self.lib("torch/lib/libtorch_cuda.so", "sm_90 sm_100", [runtime, *needs])
        cpu = self.lib("torch/lib/libtorch_cpu.so", source="int _ZN3c104Type3newEv;")
        (self.site / "torch/version.py").write_text(f"cuda = {cuda!r}\n")
        self.add("torch", version, main, cpu, *more, **options)
        return [main, cpu, runtime]

    def using(self, path, symbol, torch, targets="sm_90 sm_100"):
        source = f"extern int {symbol}; int *use = &{symbol};"
        return self.lib(path, targets, torch, source=source)

    def doctor(self, *words, **options):
        return cuvet("doctor", "--json", "--python", self.root, *words, **options)

    def verdict(self, *words, **options):
        """`doctor` and `check` must agree."""
        runs = [
            self.doctor(*words, **options),
            cuvet("check", "--json", self.root, *words, **options),
        ]
        said = [
            [(f["severity"], f["code"]) for f in run.findings if f["severity"] != "note"]
            for run in runs
        ]
        assert (said[0], runs[0].code) == (said[1], runs[1].code)
        assert runs[0].code == any(severity == "error" for severity, _ in said[0])
        return [f"{severity} {code}" for severity, code in said[0]]

    def message(self, *words):
        return self.doctor(*words).findings[0]["message"]


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path / "venv")


MISSING, MISMATCH = ["error library-missing"], ["error library-mismatch"]


@pytest.mark.parametrize(
    ("name", "path", "targets", "silent_on", "fails_on"),
    [
        ("vllm", "vllm/vllm_flash_attn/_vllm_fa3_C.abi3.so", "sm_80", B200, H100),
        ("vllm", "vllm/vllm_flash_attn/_vllm_fa2_C.abi3.so", "sm_75", H100, A100),
        ("sgl-kernel", "sgl_kernel/flash_ops.abi3.so", "sm_80", B200, H100),
        ("xformers", "xformers/flash_attn_3/_C.so", "sm_80", B200, H100),
        ("torchao", "torchao/_C_cutlass_90a.abi3.so", "sm_90a", B200, None),
        ("nccl-extensions", "nccl/ep/lib/cu13/libnccl_ep.so", "sm_90", B200, None),
        ("planner", "planner/flash_ops.abi3.so", "sm_80", None, B200),
    ],
)
def test_a_module_for_some_gpus(env, name, path, targets, silent_on, fails_on):
    env.add(name, "1.0", env.lib(path, targets, env.pytorch()))
    assert not silent_on or env.verdict(*silent_on) == []
    assert not fails_on or env.verdict(*fails_on) == ["error no-kernel-image"]


def test_an_optional_module_may_lack_its_library(env):
    needs = [env.stub("libcufile.so.0")]
    env.pytorch(more=[env.lib("torch/_nccl_ep.cpython-312.so", "sm_90", needs)])
    assert env.verdict(*H100, *NONE) == []


def test_a_hashed_library_is_still_nvidias(env):
    env.pytorch(more=[env.lib("torch/lib/libcusparseLt-294d6944.so.0", "sm_80")])
    assert env.verdict(*H100) == []


def test_nvidias_library_keeps_kernels_for_old_gpus(env):
    units = [fatbin("sm_60 sm_90"), fatbin("sm_60 sm_90"), fatbin("sm_50 sm_60")]
    cublas = library(env.site / "nvidia/cublas/lib/libcublas.so.12", *units)
    env.add("nvidia-cublas-cu12", "12.1.3.1", cublas)
    env.pytorch()
    assert env.verdict(*H100) == []


@pytest.mark.parametrize(
    ("lone", "expected"), [("sm_100", []), ("sm_80", ["warning no-kernel-image"])]
)
def test_a_wheel_has_some_kernels_only_for_later_gpus(env, lone, expected):
    env.add("planner", "1.0", library(env.site / "planner/_C.so", fatbin("sm_90"), fatbin(lone)))
    assert env.verdict(*H100) == expected


@pytest.mark.parametrize(
    ("general", "expected"),
    [("sm_75 sm_80 sm_90", []), ("sm_75 sm_80 compute_80", ["warning no-kernel-image"])],
)
def test_a_module_that_is_built_in_parts_has_kernels_for_older_gpus_too(env, general, expected):
    units = fatbin(general, ptx="8.4"), fatbin("sm_80 sm_89")
    env.add("vllm", "0.13.0", library(env.site / "vllm/_C.abi3.so", *units))
    assert env.verdict(*H100) == expected


@pytest.mark.parametrize(
    ("version", "cuda", "expected"),
    [("2.8.0", "12.4", []), ("2.8.0", "12.8", ["error toolkit-mismatch"]), ("2.11.1", "12.8", [])],
)
def test_an_extension_that_checks_torchs_cuda_minor(env, version, cuda, expected):
    torch = env.pytorch(cuda=cuda)
    env.add("torchaudio", version, env.lib("torchaudio/lib/libtorchaudio.so", "sm_90", torch))
    assert env.verdict(*H100) == expected


def test_cudnn_without_its_core_for_this_gpu(env):
    engines = library(
        env.site / "nvidia/cudnn/lib/libcudnn_engines.so.9", fatbin("sm_70 sm_75 sm_90")
    )
    ops = env.lib("nvidia/cudnn/lib/libcudnn_ops.so.9", "sm_75 sm_90")
    env.add("nvidia-cudnn-cu12", "9.29.0.40", engines, ops)
    assert env.verdict("--gpu", "V100", "--driver", "570.124.06") == ["error no-kernel-image"]


def test_a_library_package_has_parts_that_few_use(env):
    needs = [env.stub("libnccl.so.2")]
    env.add("cutensor-cu12", "2.9.0", env.lib("cutensor/lib/libcutensorMp.so.2", "sm_90", needs))
    assert env.verdict(*H100, *NONE) == []


def test_loose_modules_for_other_gpus_are_data(env):
    data = env.site / "flashinfer/data/gemm.ptx"
    data.parent.mkdir(parents=True)
    data.write_text(
        ".version 8.8\n.target sm_103a\n.address_size 64\n.visible .entry k() { ret; }\n"
    )
    env.add("flashinfer-python", "0.7.8", data)
    env.pytorch()
    assert env.verdict(*H100) == []
    assert cuvet("check", data, *H100).code == 1


@pytest.mark.parametrize(
    ("requires", "expected"), [([], []), (["nvidia-cublas"], ["error driver-too-old"])]
)
def test_wheels_left_over_from_another_major(env, requires, expected):
    env.pytorch(requires=requires)
    env.nvidia(
        "nvidia-cublas", "13.1.0.3", "libcublas.so.13", "sm_90", needs=[env.stub("libcudart.so.13")]
    )
    assert [said for said in env.verdict(*OLD_H100) if said.startswith("error")] == expected


def test_frameworks_of_two_majors_do_not_collide(env):
    env.pytorch("2.16.0", "13.2")
    env.framework("xgboost", "3.2.0", "xgboost/lib/libxgboost.so")
    assert env.verdict(*H100, *NONE) == []


@pytest.mark.parametrize(("version", "expected"), [("2.5.1", MISMATCH), ("2.6.0", [])])
def test_an_old_nvjitlink_on_the_path(env, tmp_path, version, expected):
    def jitlink(path, *symbols):
        script = tmp_path / "versions"
        script.write_text("libnvJitLink.so.12 { global: *; };")
        source = "".join(f"int {symbol};" for symbol in symbols)
        return library(path, source=source, flags=[f"-Wl,--version-script={script}"])

    jitlink(tmp_path / "old/libnvJitLink.so.12", "link_12_1")
    own = jitlink(env.site / "nvidia/nvjitlink/lib/libnvJitLink.so.12", "link_12_1", "link_12_4")
    env.add("nvidia-nvjitlink-cu12", "12.4.127", own)
    source = "extern int link_12_4; int *use = &link_12_4;"
    sparse = env.nvidia(
        "nvidia-cusparse-cu12", "12.3", "libcusparse.so.12", "sm_90", needs=[own], source=source
    )
    env.pytorch(version, "12.4", needs=[sparse])
    assert env.verdict(*H100, "--env", f"LD_LIBRARY_PATH={tmp_path}/old") == expected


@pytest.mark.parametrize(
    ("name", "file", "symbol", "requires", "expected"),
    [
        ("planner", "_C.so", OLD_SYMBOL, [], MISMATCH),
        ("planner", "_C.so", OLD_SYMBOL, ["torch==2.5.1"], MISMATCH),
        ("planner", "_C.so", "aoti_torch_later", [], MISMATCH),
        ("planner", "_C.so", "_ZN3c104Type3newEv", [], []),
        ("planner", "_C.so", "_ZN3c104Type3newEv", ["torch==2.5.1"], ["warning library-mismatch"]),
        ("planner", "_C.so", "_ZN3c104Type3newEv", ["torch==2.8.1"], []),
        ("planner", "_C.so", "PyErr_Clear", [], []),
        ("planner", "libaddon_torch25.so", OLD_SYMBOL, [], []),
        ("torchao", "_C.abi3.so", OLD_SYMBOL, [], []),
    ],
)
def test_an_extension_and_its_torch(env, name, file, symbol, requires, expected):
    env.add(name, "1.0", env.using(f"{name}/{file}", symbol, env.pytorch()), requires=requires)
    assert env.verdict(*H100) == expected
    if expected == MISMATCH:
        assert env.message(*H100) == "planner 1.0 was built for another torch than 2.8.0"


def test_an_extension_with_no_gpu_code_is_compared_too(env):
    env.add("text", "1.0", env.using("text/_C.so", OLD_SYMBOL, env.pytorch()[1:2], targets=""))
    assert env.verdict(*H100) == MISMATCH


def test_a_package_may_define_symbols_in_torchs_namespaces(env):
    own = env.lib("planner/libcore.so", needs=env.pytorch(), source=f"int {OLD_SYMBOL};")
    env.add(
        "planner", "1.0", env.using("planner/_C.so", OLD_SYMBOL, [own, env.stub("libc10.so")]), own
    )
    assert "library-mismatch" not in env.doctor(*H100).codes


@pytest.mark.parametrize(
    ("requirement", "cudnn", "expected"),
    [
        ("==9.10.2.21", "9.1.0.70", MISMATCH),
        ("==9.10.2.21", "9.10.1.4", []),
        ("==9.10.2.21", "9.29.0.40", []),
        ('>=9.8,<10; extra == "with-cuda"', "9.1.0.70", MISMATCH),
        ('==9.10.2.21; sys_platform == "win32"', "9.1.0.70", []),
    ],
)
def test_a_library_older_than_is_required(env, requirement, cudnn, expected):
    env.nvidia("nvidia-cudnn-cu12", cudnn, "libcudnn.so.9")
    env.pytorch(requires=[f"nvidia_cudnn_cu12 {requirement}"])
    assert env.verdict(*H100) == expected


@pytest.mark.parametrize(
    ("driver", "attribute", "expected"),
    [
        ("525.147.05", "", ["error feature-needs-driver"]),
        ("525.147.05", "__attribute__((weak))", []),
        ("550.54.15", "", []),
    ],
)
def test_an_import_that_the_driver_lacks(env, driver, attribute, expected):
    driver_stub = env.stub("libcuda.so.1", source="int cuGreenCtxDestroy;")
    source = f"extern int cuGreenCtxDestroy {attribute}; int *use = &cuGreenCtxDestroy;"
    env.add("planner", "1.0", env.lib("planner/_C.abi3.so", "sm_80", [driver_stub], source=source))
    words = ("--gpu", "A100", "--driver", driver)
    assert env.verdict(*words) == expected
    drivers = {plan["driver"][:3] for plan in env.doctor(*words).json["plans"] if "driver" in plan}
    assert drivers == ({"550"} if expected else set())


def test_half_of_a_package_is_absent(env):
    env.framework(
        "jax-cuda12-plugin", "0.10.2", "p/_linalg.so", requires=["jax-cuda12-pjrt==0.10.2"]
    )
    assert env.verdict(*H100) == MISSING


@pytest.mark.parametrize(
    ("cuda", "expected"),
    [((), []), (NONE, MISSING), (("--cuda", "12.4"), []), (("--cuda", "13.0"), MISSING)],
)
def test_a_library_that_is_opened_at_run_time(env, cuda, expected):
    env.framework("ctranslate2", "4.9.4", "ctranslate2.libs/libctranslate2.so.4")
    assert env.verdict(*H100, *cuda) == expected
    assert ("libcublas.so.12" in json.dumps(env.doctor(*H100, *cuda).findings)) == (
        cuda[1:] != ("12.4",)
    )


def test_this_machine_supplies_it_or_not(env, machine):
    env.framework("ctranslate2", "4.9.4", "ctranslate2.libs/libctranslate2.so.4")
    words = ("doctor", "--json", "--python", env.root)
    assert machine.healthy().cuvet(*words).codes == ["library-missing"]
    library(machine.root / machine.LIB / "libcublas.so.12")
    assert machine.cuvet(*words).codes == []
    assert machine.cuvet(*words, *NONE).codes == ["library-missing"]


def test_all_that_a_package_misses_is_one_finding(env):
    env.framework("tensorflow", "2.22.0", "tensorflow/libtensorflow_cc.so.2")
    assert env.verdict(*H100, *NONE) == MISSING
    assert env.message(*H100, *NONE).startswith("tensorflow 2.22.0 needs libcublas.so.12, libcufft")
    env.pytorch("2.16.0", "13.2")
    assert env.verdict(*H100, *NONE) == []


def test_a_required_wheel_is_not_expected_of_the_system(env):
    env.pytorch(needs=[env.stub("libcublas.so.12")], requires=["nvidia-cublas-cu12"])
    assert env.verdict(*H100) == ["warning library-missing"]
    assert env.verdict(*H100, *NONE) == MISSING


@pytest.mark.parametrize(("version", "expected"), [("1.19.0", MISSING), ("1.22.0", [])])
def test_wheels_that_are_never_loaded(env, version, expected):
    cublas = env.nvidia("nvidia-cublas-cu12", "12.4.5.8", "libcublas.so.12")
    env.framework(
        "onnxruntime-gpu", version, "onnxruntime/capi/libproviders_cuda.so", needs=[cublas]
    )
    assert env.verdict(*H100, *NONE) == expected
    assert "does not look in NVIDIA's wheels" in env.message(*H100, *NONE)
    assert env.verdict(*H100, *NONE, env={"LD_LIBRARY_PATH": cublas.parent}) == []
    env.pytorch()
    assert env.verdict(*H100, *NONE) == []


@pytest.mark.parametrize(("version", "expected"), [("13.6.0", MISSING), ("14.3.0", [])])
def test_cupy_and_its_nvrtc(env, version, expected):
    env.framework("cupy-cuda12x", version, "cupy/cuda/thrust.cpython-312.so")
    assert env.verdict(*OLD_H100, *NONE) == MISSING
    nvrtc = env.nvidia("nvidia-cuda-nvrtc-cu12", "12.9.86", "libnvrtc.so.12")
    assert env.verdict(*OLD_H100, *NONE) == expected
    assert env.verdict(*OLD_H100, *NONE, "--env", f"LD_LIBRARY_PATH={nvrtc.parent}") == []


def test_cupy_loads_the_newest_nvrtc(env):
    env.framework("cupy-cuda12x", "14.3.0", "cupy/cuda/thrust.cpython-312.so")
    env.nvidia("nvidia-cuda-nvrtc-cu12", "12.9.86", "libnvrtc.so.12")
    env.nvidia("nvidia-cuda-nvrtc", "13.0.88", "libnvrtc.so.13")
    assert env.verdict(*OLD_H100) == ["error driver-too-old"]
    assert env.verdict("--gpu", "V100", "--driver", "580.95.05") == [
        "error arch-dropped-by-toolkit"
    ]
    assert env.verdict(*H100) == []


@pytest.mark.parametrize(
    ("triton", "pin", "machine", "expected"),
    [
        ("3.9.0", "", OLD_H100, ["error driver-too-old"]),
        ("3.9.0", "==3.9.0", OLD_H100, ["warning driver-too-old"]),
        ("3.8.0", "", OLD_H100, []),
        ("3.2.0", "", B200, ["error arch-unknown-to-toolkit"]),
        ("3.2.0", "", (*B200, "--env", "TRITON_PTXAS_PATH=/opt/ptxas"), []),
        ("3.3.1", "", B200, []),
    ],
)
def test_tritons_own_ptxas(env, triton, pin, machine, expected):
    env.pytorch(requires=[f"triton{pin}"])
    env.add("triton", triton, env.lib("triton/_C/libtriton.so"))
    assert env.verdict(*machine) == expected


@pytest.mark.parametrize(
    ("version", "cuda", "expected"),
    [
        ("0.43.1", "12.1", []),
        ("0.43.1", "12.8", MISSING),
        ("0.50.2", "12.8", []),
        ("0.50.2", "13.0", MISSING),
        ("0.50.2", "11.8", ["error no-kernel-image"]),
    ],
)
def test_a_library_for_each_cuda_release(env, version, cuda, expected):
    env.pytorch(cuda=cuda)
    files = [
        env.lib(f"bitsandbytes/libbitsandbytes_cuda{digits}.so", targets, [env.stub(runtime)])
        for digits, targets, runtime in [
            ("118", "sm_80", "libcudart.so.11"),
            ("121", "sm_90", "libcudart.so.12"),
        ]
    ]
    env.add("bitsandbytes", version, *files)
    assert env.verdict(*H100, *NONE) == expected


@pytest.mark.parametrize(
    ("damage", "word"),
    [
        (os.unlink, "gone"),
        (lambda path: os.truncate(path, 7000), "cut short"),
        (lambda path: os.truncate(path, 0), "cut short"),
    ],
)
def test_a_recorded_file_is_damaged(env, damage, word):
    nccl = env.nvidia("nvidia-nccl-cu12", "2.27.3", "libnccl.so.2", "sm_90")
    env.pytorch(needs=[nccl])
    damage(nccl)
    assert env.verdict(*H100, *NONE) == MISSING
    finding = env.doctor(*H100, *NONE).findings[0]
    assert finding["message"] == "nvidia-nccl-cu12 2.27.3 is damaged"
    assert f"{word}: nvidia/nccl/lib/libnccl.so.2" in finding["evidence"]
    assert "--force-reinstall" in finding["fixes"][0]["command"]


def test_a_cut_library_may_have_had_gpu_code(env):
    os.truncate(env.add("planner", "1.0", env.lib("planner/_C.so", "sm_90")), 7000)
    assert env.verdict(*H100) == MISSING


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every file")
def test_a_recorded_file_is_unreadable(env):
    env.pytorch()[0].chmod(0)
    assert env.verdict(*H100) == MISSING


def test_harmless_changes_to_recorded_files(env):
    test = env.lib("torch/lib/libtorchbind_test.so")
    main = env.pytorch(more=[test])[0]
    env.add("pillow", "11.0", env.lib("PIL/_imaging.so")).unlink()
    test.unlink()
    record = next(env.site.glob("torch-*/RECORD"))
    record.write_text(record.read_text().replace(str(main.stat().st_size), "99999999", 1))
    assert env.verdict(*H100) == []


@pytest.mark.parametrize(("last", "expected"), [("cu13", []), ("cu12", MISMATCH)])
def test_one_cudnn_overwrites_another(env, last, expected):
    builds = {"cu12": ("9.1.0.70", "sm_90"), "cu13": ("9.28.1.4", "sm_90 sm_100")}
    for variant in sorted(builds, key=lambda name: name == last):
        version, targets = builds[variant]
        padding = f"char padding[{len(targets) * 4096}] = {{1}};"
        env.nvidia(f"nvidia-cudnn-{variant}", version, "libcudnn.so.9", targets, source=padding)
    env.pytorch("2.16.0", "13.2", requires=["nvidia-cudnn-cu13==9.28.1.4"])
    assert env.verdict(*H100) == expected


@pytest.mark.parametrize(("gpu_last", "expected"), [(True, []), (False, ["error cpu-only-build"])])
def test_a_cpu_build_and_a_gpu_build(env, gpu_last, expected):
    builds = [("onnxruntime", ""), ("onnxruntime-gpu", "char more[9000] = {1};")]
    for name, source in builds if gpu_last else reversed(builds):
        env.add(name, "1.22.0", env.lib("onnxruntime/capi/state.so", source=source))
    assert env.verdict(*H100) == expected


def test_check_follows_an_editable_install(env, tmp_path):
    built = library(
        tmp_path / "src/planner/_C.cpython-312.so", fatbin("sm_80"), needs=env.pytorch()
    )
    origin = {"url": built.parents[1].as_uri(), "dir_info": {"editable": True}}
    env.install("nvidia-planner", "0.1", **{"direct_url.json": json.dumps(origin)})
    assert env.verdict(*H100) == ["error no-kernel-image"]


def test_a_report_is_by_package(env):
    torch = env.pytorch()
    for name in ("vision", "audio"):
        env.add(name, "1.0", *(env.lib(f"{name}/_C{i}.so", "sm_90", torch) for i in range(9)))
    words = ("check", env.root, "--gpu", "RTX 5090", "--driver", "580.95.05")
    out = cuvet(*words).out
    assert "fail    audio 1.0, torch 2.8.0, vision 1.0" in out
    assert out.count("error[") == 1
    assert len(out.splitlines()) <= 25
    assert "vision/_C8.so" in cuvet(*words, "--all").out


def test_a_failing_package_is_not_warned_of_in_part_too(env):
    units = fatbin("sm_90"), fatbin("compute_80", ptx="8.8")
    part = library(env.site / "planner/_C.so", *units)
    env.add("planner", "1.0", part, library(env.site / "planner/_D.so", units[1]))
    assert env.verdict(*OLD_H100) == ["error ptx-too-new"]


@pytest.mark.parametrize(("pin", "code"), [("==2.6.0", 1), (">=2.6.0", 0)])
def test_a_wheel_runs_only_where_its_pinned_torch_does(env, tmp_path, pin, code):
    unit = fatbin("compute_90", ptx="8.4")
    extension = library(tmp_path / "_C.so", unit, needs=[env.stub("libtorch.so")])
    path = tmp_path / "vision-0.21.0-cp312-cp312-manylinux1_x86_64.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.write(extension, "vision/_C.so")
        wheel.writestr("vision-0.21.0.dist-info/METADATA", f"Requires-Dist: torch ({pin})\n")
    run = cuvet("check", "--json", path, "--gpu", "RTX 5090", "--driver", "580.95.05")
    assert run.code == code
    assert all("the torch 2.6.0 that vision" in found["message"] for found in run.findings)
    assert cuvet("check", path, *H100).code == 0


def test_a_users_row(env, tmp_path):
    env.add("planner", "1.0", env.lib("planner/ampere.so", "sm_80"))
    (tmp_path / "data").mkdir()
    table = tmp_path / "data/modules.tsv"
    table.write_text("package\treleases\tmodule\tloaded\nplanner\t>=1\t*/ampere.so\tasked\n")
    assert env.verdict(*H100, env={"CUVET_DATA": table.parent}) == []
    table.write_text("package\treleases\nplanner\tone\n")
    run = env.doctor(*H100, env={"CUVET_DATA": table.parent})
    assert run.code == 2
    assert "modules.tsv:2: releases" in run.err + run.out
