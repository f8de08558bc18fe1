"""run leaves the command alone, sees what it loads all the same, and judges one that succeeds."""

import subprocess
import sys
from pathlib import Path

import pytest
from builders import Venv, compile_c, fatbin, library
from harness import CUVET, EMULATOR, ROOT, Recorded, cuvet, environment

pytestmark = pytest.mark.skipif(bool(EMULATOR), reason="the emulator hides what a process loads")

CONFINED = (ROOT / "tests/standin/confined.c").read_text()
# Opens each argument, says so, waits for the end of its input and succeeds.
OPENER = """#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
    while (*++argv) if (!dlopen(*argv, RTLD_NOW)) return 9;
    puts("loaded"); fflush(stdout); getchar(); return 0;
}"""
MAY_RECORD = """#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
    struct perf_event_attr event = {PERF_TYPE_SOFTWARE, sizeof event, PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = 1};
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0;
}"""
JAX = (
    "WARNING:jax._src.xla_bridge:An NVIDIA GPU may be present on this machine, but a "
    "CUDA-enabled jaxlib is not installed. Falling back to cpu."
)


@pytest.fixture(scope="module")
def opener(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return Path(compile_c(tmp_path_factory.mktemp("opener") / "opener", OPENER, "-ldl"))


def libcuda(machine: Recorded) -> Path:
    return Path(machine.root / machine.LIB / "libcuda.so.1")


def watched(machine: Recorded, *command: object, before: tuple[Path, ...] = ()) -> tuple[int, str]:
    """The command ends only after cuvet has passed its line on, so no clock decides the result."""
    with subprocess.Popen(
        [*before, *CUVET, "run", "--", *map(str, command)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(machine.env),
        text=True,
    ) as process:
        assert process.stdout
        assert process.stdout.readline() == "loaded\n"
        remarks = process.communicate()[1]
    return process.returncode, remarks


def test_the_command_gets_no_descriptor_variable_or_tracer() -> None:
    command = [
        "sh",
        "-c",
        "ls /proc/self/fd; env; exec grep -E '^(Tracer|Sig[BI]|NoNew)' /proc/$$/status",
    ]
    plain = subprocess.run(command, input=b"", capture_output=True, env=environment(), check=True)
    assert cuvet("run", "--", *command).out == plain.stdout.decode()


def test_a_program_that_closes_its_descriptors_keeps_its_files(tmp_path: Path) -> None:
    script = (
        "import os; os.closerange(3, 256); f = open('results', 'w'); print(1, file=f, flush=True); "
        "import ctypes; ctypes.CDLL('libm.so.6')"
    )
    run = cuvet("run", sys.executable, "-c", script, cwd=tmp_path, env={"TMPDIR": tmp_path})
    assert (run.code, run.err) == (0, "")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"results": "1\n"}


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize("launcher", [(), ("sh", "-c", 'env -i timeout 60 "$@"; exit $?', "-")])
def test_a_program_that_checks_no_errors(
    machine: Recorded, opener: Path, tmp_path: Path, confined: bool, launcher: tuple[str, ...]
) -> None:
    good = library(tmp_path / "libgood.so", fatbin("sm_90"))
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    before = (compile_c(tmp_path / "confined", CONFINED),) if confined else ()
    code, remarks = watched(
        machine, *launcher, opener, libcuda(machine.healthy()), good, bad, before=before
    )
    heading, first = [line for line in remarks.splitlines() if line][:2]
    assert (code, "exited with 0, but" in heading) == (0, True)
    assert first.startswith("error[no-kernel-image]")
    assert ("libbad.so" in remarks, "libgood.so" in remarks) == (True, False)


def test_a_child_that_ends_at_once(machine: Recorded, opener: Path, tmp_path: Path) -> None:
    if subprocess.run([compile_c(tmp_path / "may", MAY_RECORD)], check=False).returncode:
        pytest.skip("this host forbids perf_event_open")
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    script = f"(setsid {opener} {libcuda(machine.healthy())} {bad} &) | cat >/dev/null"
    run = machine.cuvet("run", "--json", "--", "sh", "-c", script)
    assert (run.code, run.codes) == (0, ["no-kernel-image"])


def test_a_healthy_job_is_silent_and_never_waits_for_the_driver(
    machine: Recorded, opener: Path, tmp_path: Path
) -> None:
    machine.healthy(trace=tmp_path / "calls")
    good = library(tmp_path / "libgood.so", fatbin("sm_90"))
    assert watched(machine, opener, libcuda(machine), good) == (0, "")
    calls = (tmp_path / "calls").read_text() if (tmp_path / "calls").exists() else ""
    assert "Init" not in calls


def test_code_is_no_failure_without_libcuda(
    machine: Recorded, opener: Path, tmp_path: Path
) -> None:
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    assert watched(machine.healthy(), opener, bad) == (0, "")


def test_gpus_that_were_hidden_on_purpose(machine: Recorded, opener: Path, tmp_path: Path) -> None:
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    command = ("env", "CUDA_VISIBLE_DEVICES=", opener, libcuda(machine.healthy()), bad)
    assert watched(machine, *command) == (0, "")


def test_a_stub_is_a_silent_failure(machine: Recorded, opener: Path) -> None:
    machine.healthy().library("libcuda", "1.0", "usr/local/cuda/lib64/stubs", init=34)
    code, remarks = watched(
        machine, opener, machine.root / "usr/local/cuda/lib64/stubs/libcuda.so.1"
    )
    assert (code, "error[stub-library]" in remarks) == (0, True)


def test_a_file_that_was_rebuilt_since_is_not_blamed(
    machine: Recorded, opener: Path, tmp_path: Path
) -> None:
    good = library(tmp_path / "libgood.so", fatbin("sm_90"))
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    script = f"{opener} {libcuda(machine.healthy())} {good}; mv {bad} {good}"
    assert watched(machine, "sh", "-c", script) == (0, "")


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (JAX, "cpu-only-build"),
        ("CUDA error: no kernel image is available for execution on the device", "no-kernel-image"),
        ("torch.OutOfMemoryError: CUDA out of memory. Trying a smaller batch", None),
        ("TF-TRT Warning: Could not find TensorRT", None),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_120'", None),
        ("1 failed, 2 passed; error: retrying", None),
    ],
)
def test_what_a_success_printed(machine: Recorded, line: str, code: str | None) -> None:
    run = machine.healthy().cuvet("run", "--", "echo", line)
    assert (run.code, run.out) == (0, line + "\n")
    assert f"error[{code}]" in run.err if code else not run.err


def test_the_plan_fits_the_environment_that_fell_back(
    machine: Recorded, opener: Path, tmp_path: Path
) -> None:
    venv = Venv(tmp_path / "venv")
    venv.torch("13.0", version="2.11.0")
    venv.install("jax", "0.11.2")
    venv.install("jaxlib", "0.11.2", module := library(venv.site / "jaxlib/_jax.so"))
    machine.healthy().env["VIRTUAL_ENV"] = venv.root
    code, remarks = watched(machine, "sh", "-c", f"{opener} {module}; echo '{JAX}' >&2")
    assert (code, "'jax[cuda13]==0.11.2'" in remarks) == (0, True)
    assert "--force-reinstall" not in remarks
