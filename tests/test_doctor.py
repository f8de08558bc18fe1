"""doctor, on recorded machines with one fault each."""

import json
import os
import shutil
import subprocess

import pytest
from builders import Venv, container, entry, fatbin, library, ptx_text
from harness import CUVET, H100, RTX4090, SPECIMENS, T4, cuvet, environment

RTX5090 = (120, "2b85", "NVIDIA GeForce RTX 5090")
SECURE_BOOT = "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
V = "580.95.05"
FAULTS = {}


def fault(code, words, fix):
    """Registers a set-up, which may give variables, with the first finding that it must cause."""
    return lambda set_up: FAULTS.setdefault(set_up.__name__, (set_up, code, words, fix))


def driver_files(machine, **answers):
    machine.library("libcuda", V, cuda=13000, init=100, **answers)


@fault("no-driver", "GeForce RTX 4090 (sm_89) has no driver", "520.61.05 or later")
def no_driver(machine):
    machine.pci("2684")
    machine.pci("22ba", kind="040300")


@fault("no-driver", "nouveau", "blacklist nouveau")
def nouveau(machine):
    machine.pci("2684", "nouveau")
    machine.write("lib/modules/6.8.0-51-generic/modules.dep", "updates/dkms/nvidia.ko.zst:\n")
    driver_files(machine)


@fault("no-driver", "Secure Boot", "mokutil")
def secure_boot(machine):
    machine.pci("2684")
    machine.write(SECURE_BOOT, "\6\0\0\0\1")
    driver_files(machine)


@fault("no-driver", "not built for the running kernel", "dkms autoinstall")
def new_kernel(machine):
    machine.pci("2684")
    machine.write("lib/modules/6.8.0-51-generic/modules.dep", "kernel/fs/xfs.ko:\n")
    driver_files(machine)


@fault("wrong-kernel-module", "needs the open kernel module", "nvidia-driver-580-open")
def proprietary_on_blackwell(machine):
    machine.pci(RTX5090[1], "nvidia")
    machine.module(V, "x86_64 Kernel Module")
    driver_files(machine)


@fault("gpu-dropped-by-driver", "no longer supports Tesla K80", "branch 470")
def dropped(machine):
    machine.pci("102d")
    driver_files(machine)


@fault(
    "driver-library-mismatch", "that libcuda is 580.95.05; the kernel module is 580.65.06", "reboot"
)
def upgrade_without_reboot(machine):
    machine.healthy(init=803, nvml=18).module("580.65.06")


@fault("driver-library-mismatch", "nvidia-smi and NCCL", "unset LD_LIBRARY_PATH")
def old_nvml(machine):
    machine.healthy().library("libnvidia-ml", "550.54.14", "opt/old", nvml=18)
    return {"LD_LIBRARY_PATH": "/opt/old"}


@fault("stub-library", "found through LD_LIBRARY_PATH", "export LD_LIBRARY_PATH=/opt/a")
def stub(machine):
    machine.healthy().library("libcuda", "0", "usr/local/cuda/lib64/stubs", cuda=34)
    return {"LD_LIBRARY_PATH": "/opt/a:/usr/local/cuda/lib64/stubs"}


@fault("forward-compat-unsupported", "error 804", "unset LD_LIBRARY_PATH")
def compat_on_geforce(machine):
    machine.healthy([RTX4090]).library("libcuda", "595.45.04", "opt/compat", cuda=13020, init=804)
    return {"LD_LIBRARY_PATH": "/opt/compat"}


@fault("driver-library-mismatch", "error 803", "unset LD_LIBRARY_PATH")
def old_compat(machine):
    machine.healthy().library("libcuda", "575.57.08", "opt/compat", cuda=12090, init=803)
    return {"LD_LIBRARY_PATH": "/opt/compat/"}


@fault("jit-library-missing", "error 221", f"libnvidia-ptxjitcompiler {V}")
def no_jit_library(machine):
    (machine.healthy().root / machine.LIB / "libnvidia-ptxjitcompiler.so.1").unlink()


@fault("device-access", "/dev/nvidia-uvm does not exist", "nvidia-modprobe")
def no_uvm_node(machine):
    (machine.healthy(init=999).root / "dev/nvidia-uvm").unlink()


@fault("no-device", 'CUDA_VISIBLE_DEVICES="1" hides every GPU', "unset CUDA_VISIBLE_DEVICES")
def hidden(machine):
    machine.healthy()
    return {"CUDA_VISIBLE_DEVICES": 1}


@fault("no-device", "MIG mode", "nvidia-smi mig")
def mig_without_instances(machine):
    machine.healthy(mig=0)


@fault("fabric-manager", "nv-fabricmanager is not running", "nvidia-fabricmanager")
def fabric_manager(machine):
    machine.healthy(init=802).pci("22a3", kind="068000")


@fault("no-driver", f"the host has driver {V}", "--gpus all")
def container_without_driver(machine):
    machine.write(".dockerenv")
    machine.pci(H100[1], "nvidia")
    machine.module(V)


@fault("driver-too-old", "NVIDIA_REQUIRE_CUDA", "580.65.06")
def image_requires_more(machine):
    machine.healthy([RTX4090], "550.142", 12040)
    return {"NVIDIA_REQUIRE_CUDA": "cuda>=13.0 brand=tesla,driver>=550,driver<551"}


@fault("no-driver", "/dev/dxg", "in Windows")
def wsl_without_driver(machine):
    machine.write("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")


@fault("driver-library-mismatch", "hides the one that WSL provides", "remove the Linux driver")
def linux_driver_in_wsl(machine):
    machine.write("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n")
    machine.write("dev/dxg")
    machine.library("libcuda", "510.47.03", "opt/linux", cuda=11060, init=100)
    machine.library("libcuda", "1.1", "usr/lib/wsl/lib", [RTX4090], cuda=12060)
    return {"LD_LIBRARY_PATH": "/opt/linux:/usr/lib/wsl/lib"}


@fault("driver-hung", "hangs in cuInit", "dmesg")
def hang(machine):
    machine.healthy(hang="cuInit")
    return {"CUVET_DRIVER_TIMEOUT_MS": 1500}


@fault("driver-crashed", "crashes in nvmlInit_v2", "reinstall")
def crash(machine):
    machine.healthy(crash="nvmlInit_v2")


@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_snapshot(machine, tmp_path, name):
    set_up, code, words, fix = FAULTS[name]
    env = set_up(machine)
    run = machine.cuvet("--json", "--strict", env=env)
    first = run.findings[0]
    assert (run.code, run.codes) == (1, [code])
    assert words in " ".join([first["message"], *first["evidence"]])
    assert fix in json.dumps(first["fixes"])
    snapshot = tmp_path / "machine.json"
    snapshot.write_text(machine.cuvet("snapshot", env=env).out)
    assert cuvet("doctor", "--json", "--machine", snapshot).codes == [code]


def test_a_device_node_that_is_closed_to_the_user(machine):
    (machine.healthy(init=100).root / "dev/nvidiactl").chmod(0)
    drop = ["setpriv", "--bounding-set=-dac_override", "--"] * (os.geteuid() == 0)
    done = subprocess.run([*drop, *CUVET], capture_output=True, env=environment(machine.env))
    assert b"error[device-access]: you may not open /dev/nvidiactl" in done.stdout


@pytest.mark.parametrize(
    ("set_up", "env", "notes"),
    [
        (lambda machine: machine.healthy(), {}, []),
        (lambda machine: machine.healthy([H100, T4]), {}, ["mixed-gpus"]),
        (lambda machine: machine.healthy([H100, T4]), {"CUDA_VISIBLE_DEVICES": 1}, ["hidden-gpus"]),
        (lambda machine: machine.healthy(mig=2), {}, ["mig"]),
    ],
)
def test_what_works_gets_at_most_notes(machine, set_up, env, notes):
    run = set_up(machine).cuvet("--json", "--strict", env=env)
    assert (run.code, [found["code"] for found in run.findings]) == (0, notes)


def test_only_visible_gpus_are_judged(machine):
    words = ["check", SPECIMENS / "fatbin/13.0-sm90.fatbin"]
    assert machine.healthy([T4, H100]).cuvet(*words).code == 1
    assert machine.cuvet(*words, env={"CUDA_VISIBLE_DEVICES": 1}).code == 0


def test_jetson_has_no_desktop_driver_number(machine):
    machine.write(
        "etc/nv_tegra_release", "# R36 (release), REVISION: 4.0, GCID: 1, BOARD: generic\n"
    )
    machine.module("540.4.0")
    machine.library("libcuda", "1.1", gpus=[(87, "0", "Orin")], cuda=12060)
    run = machine.cuvet("--json")
    assert (run.code, run.json["machine"]["driver"]) == (0, {"cuda": "12.6"})
    assert "L4T 36.4.0" in run.json["areas"]["driver"]["summary"]


def test_a_snapshot_names_no_person_or_device(machine):
    machine.healthy().library("libcuda", "0", "home/carol/stubs", cuda=34)
    env = {"LD_LIBRARY_PATH": "/home/carol/stubs", "USER": "carol", "TOKEN": "secret"}
    out = machine.cuvet("snapshot", env={**env, "CUDA_VISIBLE_DEVICES": "GPU-1f2e3d4c-aaaa"}).out
    assert out.count("\n") == 1
    assert [word for word in ("carol", "secret", "1f2e3d4c") if word in out] == []


def examine(machine, venv, **env):
    return machine.cuvet("--json", env={"VIRTUAL_ENV": venv.root, **env})


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path / "venv")


@pytest.mark.parametrize("on_the_bus", [True, False])
def test_files_are_read_for_the_gpu_that_the_driver_lists(machine, venv, tmp_path, on_the_bus):
    """Only the text of the PTX shows its version, and the file is too large to be read unasked."""
    unit = container(entry(1, 80, ptx_text(80, "9.4"), version=(8, 0)), entry(8, 70, bytes(8)))
    unit += container(entry(8, 90, bytes(8), flags=0x2000, size=3 << 20))
    venv.extension("ext", unit, venv.torch())
    machine.healthy(trace=tmp_path / "trace")
    if not on_the_bus:
        shutil.rmtree(machine.root / "sys/bus/pci")
    assert "ptx-too-new" in examine(machine, venv).codes
    assert (tmp_path / "trace").read_text().count("nvmlInit") == 1


def test_a_healthy_environment(machine, venv, tmp_path):
    venv.extension("ext", fatbin("sm_90"), venv.torch())
    plugin = library(
        venv.site / "extra/libplugin.so",
        needs=[library(tmp_path / "libmpi.so.40"), venv.site / "nvidia/cu12/lib/libcudart.so.12"],
    )
    venv.install("extra", "1.0", plugin)
    run = examine(machine.healthy(), venv)
    assert (run.code, run.codes) == (0, [])
    assert "libmpi.so.40" in json.dumps(run.findings)
    assert run.json["cuda_versions"] == {
        "driver": "13.0",
        "nvcc": None,
        "wheels": "12.4",
        "loaded": "12.4",
    }
    assert {p["name"]: p["outcome"] for p in run.json["python"]["packages"]}["ext"] == "native"


@pytest.mark.parametrize(
    ("installer", "command"),
    [("pip", "bin/python -m pip install"), ("uv", "uv pip install --python")],
)
def test_torch_without_the_gpu(machine, tmp_path, installer, command):
    venv = Venv(tmp_path / "venv", installer)
    venv.torch()
    run = examine(machine.healthy([RTX5090], "570.124.06", 12080), venv)
    assert run.codes == ["no-kernel-image"]
    assert command in run.findings[0]["fixes"][0]["command"]
    assert run.findings[0]["fixes"][0]["command"].endswith(" torch==2.8.0")


def test_cpu_only_torch(machine, venv):
    venv.torch(None, version="2.10.0+cpu")
    run = examine(machine.healthy(), venv)
    assert (run.code, run.codes) == (1, ["cpu-only-build"])
    # A plain install would take the CPU build to be 2.10.0 already.
    assert [step["command"].split(" -m ")[1] for step in run.json["plans"][0]["steps"]] == [
        "pip install --force-reinstall --no-deps torch==2.10.0",
        "pip install torch==2.10.0",
    ]


def test_jax_without_its_plugin(machine, venv):
    venv.install("jaxlib", "0.6.0")
    run = examine(machine.healthy(version="550.144.03", cuda=12040), venv)
    assert "jax[cuda12]" in run.findings[0]["fixes"][0]["command"]


def test_an_extension_for_another_cuda(machine, venv, tmp_path):
    venv.extension(
        "ext", fatbin("sm_90"), [venv.torch()[0], library(tmp_path / "libcudart.so.11.0")]
    )
    assert examine(machine.healthy(), venv).codes[0] == "toolkit-mismatch"


def test_mixed_majors(machine, venv):
    venv.torch()
    venv.install("nvidia-cudnn-cu12", "9.1.0")
    venv.install("nvidia-cudnn-cu13", "9.19.0")
    run = examine(machine.healthy(), venv)
    assert run.codes == ["library-mismatch"]
    assert "uninstall -y nvidia-cudnn-cu13" in run.findings[0]["fixes"][0]["command"]
    assert run.findings[0]["fixes"][0]["command"].endswith("nvidia-cudnn-cu12==9.1.0")


@pytest.mark.parametrize(
    ("nvrtc", "gpu", "driver", "codes"),
    [
        ("12.4.127", RTX5090, ("570.26", 12080), ["arch-unknown-to-toolkit"]),
        ("12.9.86", H100, ("550.54.14", 12040), []),
        ("12.4.127", H100, ("535.54.03", 12020), []),
    ],
)
def test_nvrtc(machine, venv, nvrtc, gpu, driver, codes):
    venv.torch(targets="sm_90 sm_120")
    venv.install("nvidia-cuda-nvrtc-cu12", nvrtc)
    assert examine(machine.healthy([gpu], *driver), venv).codes == codes


def test_an_editable_install(machine, venv, tmp_path):
    source = tmp_path / "my planner"
    built = library(source / "planner/_C.cpython-312.so", fatbin("sm_80"), needs=venv.torch())
    shutil.copytree(built.parent, source / "build/lib.linux/planner")
    origin = json.dumps({"url": source.as_uri(), "dir_info": {"editable": True}})
    venv.install("planner", "0.1", **{"direct_url.json": origin})
    run = machine.healthy().cuvet("doctor", "--json", "--python", venv.root)
    assert (run.codes, run.findings[0]["files"]) == (["no-kernel-image"], [str(built)])
    assert run.findings[0]["fixes"][0]["command"].endswith(f"-e '{source}'")


@pytest.mark.parametrize(
    ("folder", "command"), [("conda", "conda install -y -p"), (".pixi/envs/default", "pixi add")]
)
def test_conda_and_pixi(machine, tmp_path, folder, command):
    prefix = tmp_path / folder
    (prefix / "conda-meta").mkdir(parents=True)
    library(prefix / "lib/libtorch_cuda.so", fatbin("sm_80"))
    record = json.dumps({"files": ["lib/libtorch_cuda.so"], "name": "libtorch"})
    (prefix / "conda-meta/libtorch-2.5.1-cuda124_h1.json").write_text(record)
    run = machine.healthy().cuvet("--json", env={"CONDA_PREFIX": prefix})
    assert run.codes == ["no-kernel-image"]
    assert command in run.findings[0]["fixes"][0]["command"]


def test_a_python_that_does_not_exist(machine):
    run = machine.healthy().cuvet("doctor", "--json", "--python", "/no/such/python")
    assert (run.code, run.codes, run.json["areas"]["driver"]["health"]) == (2, ["bad-input"], "ok")


def test_a_linked_site_packages_keeps_its_pythons_version(machine, tmp_path):
    venv = Venv(tmp_path / "venv")
    venv.torch()
    (tmp_path / "a").mkdir()
    venv.site.symlink_to(venv.site.rename(tmp_path / "a/site"))
    run = machine.healthy().cuvet("doctor", "--json", "--python", venv.root)
    assert run.json["python"]["version"] == "3.12"
