"""Checks cuvet against a real GPU. Run it with the Python of a healthy PyTorch environment, with
nvcc on PATH: python3 tests/gpu/machine.py build/cuvet [--serial]

--serial also runs --verify on one core, which takes minutes, and compares the two.
"""

import glob
import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

CUVET = os.path.abspath(sys.argv[1])
SITE = sysconfig.get_path("purelib")
SPECIMENS = sorted(glob.glob(f"{Path(__file__).parent.parent}/truth/specimens/*/*"))
ADD = "import torch; assert torch.ones(1, device='cuda').add(1).item() == 2"
LAUNCH = "import ctypes, glob, os, torch; import planner as p; " + (
    "e = ctypes.CDLL(glob.glob(os.path.dirname(p.__file__) + '/_C*.so')[0]).launch(); "
    "torch.cuda.check_error(e)"
)
KERNEL = """__global__ void line_search() {}
extern "C" int launch() { line_search<<<1, 1>>>(); return cudaGetLastError(); }
"""
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
flags = {"cxx": [], "nvcc": ["--no-compress"]}
setup(name="planner", version="1.0", packages=["planner"], cmdclass={"build_ext": BuildExtension},
      ext_modules=[CUDAExtension("planner._C", ["k.cu"], extra_compile_args=flags)])
"""
failures = []


def shell(script, **options):
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, **options)


def ask(words, before=""):
    return json.loads(shell(f"{before}\n{CUVET} {words}").stdout)


def expect(what, holds, detail=""):
    print("ok  " if holds else "FAIL", what, detail, flush=True)
    if not holds:
        failures.append(what)


def seconds(command, runs):
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        subprocess.run(command, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def healthy():
    print(shell(CUVET).stdout)
    report = ask("--json")
    loud = [found["message"] for found in report["findings"] if found["severity"] != "note"]
    expect("no error or warning", not loud, loud)
    peer = seconds([sys.executable, "-m", "torch.utils.collect_env"], 3)
    ours = seconds([CUVET], 9)
    expect("ten times as fast as collect_env", peer >= 10 * ours, f"{peer:.2f} s / {ours:.3f} s")
    least = seconds([CUVET, "snapshot"], 9)
    expect("at most 1.2 times snapshot", ours <= 1.2 * least, f"{ours:.3f} s / {least:.3f} s")
    print(f"     check of one file: {seconds([CUVET, 'check', SPECIMENS[0]], 9):.3f} s")
    return report["machine"]


def same_as_described(machine):
    def results(flags):
        report = ask(f"check --json {SITE} {' '.join(SPECIMENS)} {flags}")
        return {file["path"]: file["results"] for file in report["files"]}

    live = results("")
    flags = f"--gpu '{machine['gpus'][0]['name']}' --driver {machine['driver']['version']}"
    expect("probed equals described", live == results(flags), f"{len(live)} files")
    expect("probed equals its snapshot", live == results(f"--machine - < <({CUVET} snapshot)"))


def verified():
    start = time.perf_counter()
    report = ask(f"check --verify --json {SITE}")
    taken = time.perf_counter() - start
    if "--serial" in sys.argv:
        alone = ask(f"check --verify --json {SITE}", "export CUVET_THREADS=1")
        serial = time.perf_counter() - start - taken
        expect("--verify as on one core", report == alone)
        expect("five times as fast", serial >= 5 * taken, f"{serial:.1f} s / {taken:.1f} s")
    detail = [found["message"] for found in report["findings"] if found["severity"] != "note"]
    expect(
        "--verify on the environment", not report["verify"]["disagreed"], (report["verify"], detail)
    )
    report = ask(f"check --verify --json {' '.join(SPECIMENS)}")
    caught = [
        (f["code"], f["files"][0].split("/")[-1])
        for f in report["findings"]
        if "expected" in str(f["evidence"])
    ]
    surprises = [
        name for _, name in caught if "bad-instruction" not in name and "unresolved" not in name
    ]
    expect("--verify on the specimens", caught and not surprises, (report["verify"], caught))


def fault(name, code, before, program):
    """The program fails; doctor and run name the cause; the first fix makes it work."""
    python = f'python3 -c "{program}"'
    expect(f"{name}: fails", shell(f"{before}\n{python}").returncode != 0)
    fix = None
    for words in ("doctor --json", f"run --json -- {python}"):
        first = (ask(words, before)["findings"] or [{"code": "nothing", "message": ""}])[0]
        expect(f"{name}: {words.split()[0]}", first["code"] == code, first["message"])
        fix = next((fix["command"] for fix in first.get("fixes", []) if fix["command"]), "false")
    done = shell(f"{before}\n{fix} && {python}")
    expect(f"{name}: fixed", done.returncode == 0, fix + done.stderr[-600:] * bool(done.returncode))


def faults(scratch):
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    (scratch / "libcuda.so.1").symlink_to(f"{home}/lib64/stubs/libcuda.so")
    first = "export LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH".format
    fault("stub", "stub-library", first(scratch), ADD)
    fault("older libcuda", "driver-library-mismatch", first(f"{home}/compat"), ADD)
    fault("hidden devices", "no-device", "export CUDA_VISIBLE_DEVICES=", ADD)

    source, venv = scratch / "planner", scratch / "venv"
    (source / "planner").mkdir(parents=True)
    for name, text in (("k.cu", KERNEL), ("setup.py", SETUP), ("planner/__init__.py", "")):
        (source / name).write_text(text)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "base.pth").write_text(SITE + "\n")
    inside = f"cd /; source {venv}/bin/activate"
    install = f"python3 -m pip install -q --no-build-isolation --no-deps --force-reinstall {source}"
    shell(f"{inside}\nTORCH_CUDA_ARCH_LIST=8.0 {install}", check=True)
    fault("sm_80 extension", "no-kernel-image", inside, LAUNCH)
    shell(f"{inside}\nTORCH_CUDA_ARCH_LIST=8.0+PTX {install}", check=True)
    (built,) = site.glob("planner/_C*.so")
    built.write_bytes(built.read_bytes().replace(b".version 9.0", b".version 9.4"))
    fault("PTX too new", "ptx-too-new", inside, LAUNCH)


same_as_described(healthy())
verified()
with tempfile.TemporaryDirectory() as folder:
    faults(Path(folder))
sys.exit(bool(failures))
