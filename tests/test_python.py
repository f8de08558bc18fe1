"""The Python package, laid out as the wheel has it. Each case runs in a process of its own."""

import re

import pytest
from harness import H100, ROOT, SPECIMENS, T4
from test_library import PLAIN

pytestmark = pytest.mark.skipif(not PLAIN, reason="needs a native build with no sanitizer")


def test_no_driver_raises_nothing(python):
    python("""
        answer = cuvet.has("module-load-during-capture")
        assert not answer and answer.known and "no NVIDIA driver" in answer.reason
        here = cuvet.machine()
        assert (here.driver, here.cuda_version, here.gpus) == (None, None, [])
        assert not {"typing", "json", "re", "enum", "subprocess"} & set(sys.modules)
    """)


def test_a_compat_libcuda_alone_has_no_features(python, machine):
    machine.library("libcuda", "595.45.04", "usr/local/cuda/compat", cuda=13020)
    code = "assert cuvet.machine().cuda_version == 13020 and cuvet.has('graphs').exit_code == 1"
    python(code, LD_LIBRARY_PATH="/usr/local/cuda/compat")


def test_asking_leaves_the_process_as_it_was(python, machine, tmp_path):
    machine.healthy(trace=tmp_path / "trace")
    python("""
        import os, resource
        answers = {name: cuvet.has(name) for name in cuvet.features()}
        assert answers["module-load-during-capture"] and answers["tma"] and not answers["tcgen05"]
        assert not answers["multicast"].known
        assert cuvet.machine().gpus == [cuvet.Gpu("H100 80GB HBM3", (9, 0))]
        assert len(os.listdir("/proc/self/task")) == 1
        assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt == 0
    """)
    calls = (tmp_path / "trace").read_text().split()
    assert {call for call in calls if call.startswith("cu")} <= {
        "cuDriverGetVersion",
        "cuDeviceGetCount",
    }
    assert calls.count("nvmlInit_v2") == calls.count("nvmlShutdown")


def test_attributes_come_from_a_child_or_from_the_processs_own_cuinit(python, machine):
    machine.healthy(attribute="132 1")
    code = """
        import ctypes
        assert cuvet.machine(in_child=True).has("multicast") and not cuvet.has("multicast").known
        ctypes.CDLL(sys.argv[1]).cuInit(0)
        assert cuvet.has("multicast")
    """
    python(code, machine.root / machine.LIB / "libcuda.so.1")


def test_unlike_gpus_have_no_order_before_cuinit(python, machine):
    machine.healthy(gpus=(T4, H100))
    python("""
        import os
        assert cuvet.has("graphs", 1) and not cuvet.has("bf16", 1).known
        os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
        assert cuvet.has("bf16", 1) and not cuvet.has("bf16", 0)
        refused(ValueError, cuvet.has, "bf16", 2)
    """)


def test_require(python):
    python("""
        import pickle
        cuvet.require("graphs", "driver>=12.2", driver=535)
        error = refused(cuvet.Unsupported, cuvet.require, "module-load-during-capture", driver=535)
        assert "12.3" in str(error) and "load every module before capture begins" in str(error)
        assert str(pickle.loads(pickle.dumps(error))) == str(error)
        refused(cuvet.Unsupported, cuvet.require, "bf16", driver=535)
        cuvet.require("bf16", driver=535, allow_unknown=True)
        assert "did you mean graphs" in str(refused(ValueError, cuvet.require, "grapsh"))
    """)


def test_versions(python):
    code = """
        import pathlib
        path = pathlib.Path(sys.argv[1])
        for ptx in ("9.4", (9, 4), path, path.read_text(), b"/* a */ .version 9.4\\0"):
            assert cuvet.min_cuda_for_ptx(ptx) == 13040
        assert cuvet.min_cuda_for_ptx("19.0").estimated
        assert not cuvet.min_cuda_for_ptx("8.4").estimated
        refused(TypeError, cuvet.min_cuda_for_ptx, 9.4)
        refused(ValueError, cuvet.min_cuda_for_ptx, "// .version 9.4")
        assert cuvet.lookup("cuda", 12040)["ptx"] == "8.4"
        print(cuvet.__version__)
    """
    version = python(code, SPECIMENS / "ptx/13.4-ptx90.ptx").strip()
    assert re.search('^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)[1] == version


def test_a_failed_check_prints_as_the_command_does(python, machine):
    path = SPECIMENS / "ptx/13.0-ptx90.ptx"
    code = """
        import copy
        assert cuvet.check(sys.argv[1], gpu="H100", driver="580")
        assert cuvet.check([sys.argv[1], "/no/such"], gpu="H100").exit_code == 2
        refused(ValueError, cuvet.check, sys.argv[1], gpu="H101x")
        report = copy.copy(cuvet.machine(gpu=["H100"], driver="525")).check(sys.argv[1])
        assert not report and report.findings[0].code == "ptx-too-new"
        assert report.files[0]["results"][0]["error"] == 222
        print(cuvet.check(sys.argv[1], gpu="H100", driver="525"))
    """
    assert python(code, path) == machine.cuvet("check", path, "--gpu=H100", "--driver=525").out


def test_a_users_rows(python, tmp_path):
    (tmp_path / "releases.tsv").write_text("cuda\tptx_isa\n30.2\t12.1\n")
    python("assert cuvet.min_cuda_for_ptx('12.1') == 30020", CUVET_DATA=tmp_path)
    python("refused(ValueError, cuvet.has, 'graphs')", CUVET_DATA=tmp_path / "none")


def test_explain(python, machine):
    log = "CUDA error: the provided PTX was compiled with an unsupported toolchain"
    file = ROOT / "tests/logs/ptx-too-new.txt"
    code = """
        report = cuvet.explain(RuntimeError(sys.argv[1]), driver=525)
        assert report.findings[0].code == cuvet.explain(222).findings[0].code == "ptx-too-new"
        import pathlib
        assert cuvet.explain(pathlib.Path(sys.argv[2])).findings[0].code == "ptx-too-new"
        assert cuvet.explain(b"all is\\0 well").verdict == "unknown"
        print(report)
    """
    assert (
        python(code, log, file)
        == machine.cuvet("explain", f"RuntimeError: {log}", "--driver=525").out
    )
