"""run, check --pid and check --verify."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest
from builders import compile_c, fatbin, library, ptx_text
from harness import CUVET, EMULATOR, SPECIMENS, cuvet, environment

native_only = pytest.mark.skipif(bool(EMULATOR), reason="the emulator hides what a process loads")


def start(*words, **options):
    return subprocess.Popen([*CUVET, "run", "--", *map(str, words)], env=environment(), **options)


def test_streams_and_exit_code_pass_through():
    run = cuvet("run", "--", "sh", "-c", "cat; echo err >&2", stdin="in\n")
    assert (run.code, run.out, run.err) == (0, "in\n", "err\n")
    run = cuvet("run", "sh", "-c", "echo out; exit 42")
    assert (run.code, run.out) == (42, "out\n")
    assert "no CUDA" in run.err


def test_merged_streams_keep_their_order():
    script = "for i in $(seq 200); do echo $i; echo $i >&2; done"
    out = start("sh", "-c", script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).communicate()[
        0
    ]
    assert out.split() == [str(i // 2 + 1).encode() for i in range(400)]


def test_a_terminal_stays_a_terminal():
    ours, theirs = pty.openpty()
    assert (
        start(
            "sh", "-c", "test -t 1 && test -t 2 && echo yes >&2", stdout=theirs, stderr=theirs
        ).wait()
        == 0
    )
    assert os.read(ours, 100) == b"yes\r\n"


def test_signals_pass_both_ways():
    assert cuvet("run", "--", "sh", "-c", "kill -ABRT $$").code == -signal.SIGABRT
    script = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"
    process = start("sh", "-c", script, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.readline()
    process.terminate()
    assert process.wait(timeout=20) == 7


def test_a_closed_pipe_reaches_the_command():
    process = start("yes", stdout=subprocess.PIPE)
    process.stdout.read(10)
    process.stdout.close()
    assert process.wait(timeout=20) == -signal.SIGPIPE


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_a_signal_arrives_once(send):
    counter = """
import signal, time
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print(flush=True)
while not seen: time.sleep(0.01)
time.sleep(0.3)
print(len(seen))
"""
    process = start(sys.executable, "-c", counter, stdout=subprocess.PIPE, start_new_session=True)
    process.stdout.readline()
    send(process.pid, signal.SIGINT)
    assert process.communicate(timeout=20)[0] == b"1\n"


def test_a_pager_gets_its_keys_through_stderr():
    pager = """
import os, tty
tty.setcbreak(2)
os.write(2, b"more?")
os.write(2, b"got " + os.read(2, 1) + b".")
"""
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(CUVET[0], [*CUVET, "run", "--", sys.executable, "-c", pager], environment())
    shown = b""
    for end, key in ((b"more?", b"q"), (b".", b"")):
        while not shown.endswith(end) and select.select([terminal], [], [], 20)[0]:
            shown += os.read(terminal, 100)
        os.write(terminal, key)
    os.close(terminal)
    os.waitpid(pid, 0)
    assert shown == b"more?got q."


def test_a_reader_that_has_gone_is_not_hidden():
    process = start(
        "sh", "-c", "read x; sleep 0.3; echo a", stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdout.close()
    process.stdin.close()
    assert process.wait(timeout=20) == -signal.SIGPIPE


@native_only
def test_a_closed_stream_stays_closed():
    command = [*CUVET, "run", "--", "sh", "-c", "test ! -e /proc/$$/fd/1"]
    closed = subprocess.run(
        ["sh", "-c", '"$@" >&-', "sh", *command], env=environment(), check=False
    )
    assert closed.returncode == 0


def test_a_background_child_keeps_its_output():
    assert cuvet("run", "--", "sh", "-c", "(sleep 0.3; echo late) &").out == "late\n"


def test_a_command_that_is_not_there():
    run = cuvet("run", "--", "no-such-command")
    assert (run.code, "cannot run no-such-command" in run.err) == (127, True)


@pytest.fixture
def loads(tmp_path):
    """A program that opens two libraries, prints its argument, waits for input and fails."""
    good = library(tmp_path / "libgood.so", fatbin("sm_90"))
    bad = library(tmp_path / "libbad.so", fatbin("sm_80"))
    library(tmp_path / "libunused.so", fatbin("sm_75"))
    source = f"""#include <dlfcn.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(int argc, char **argv) {{
            dlopen("{good}", RTLD_NOW); dlopen("{bad}", RTLD_NOW);
            fprintf(stderr, "%s\\n", argv[argc - 1]); getchar();
            usleep(200000); /* for a host where only /proc shows it */
            return 3; }}"""
    return compile_c(tmp_path / "loads", source, "-ldl")


@native_only
def test_the_culprit_is_what_a_child_really_loaded(machine, loads):
    run = machine.healthy().cuvet("run", "--json", "--", "sh", "-c", f"{loads}; exit $?")
    assert (run.code, run.codes) == (3, ["no-kernel-image"])
    assert run.findings[0]["files"] == [str(loads.parent / "libbad.so")]
    assert len(run.json["files"]) == 2


@native_only
def test_the_output_can_show_that_the_cause_lies_elsewhere(machine, loads):
    run = machine.healthy().cuvet(
        "run", "--json", "--", loads, "CUDA error: device-side assert triggered"
    )
    assert run.codes == ["not-compatibility", "no-kernel-image"]


def test_output_in_a_file_is_read_too(tmp_path):
    script = "import sys; sys.exit('torch.OutOfMemoryError: CUDA out of memory.')"
    with (tmp_path / "log").open("w") as log:
        start(sys.executable, "-c", script, stderr=log).wait()
    assert "[not-compatibility]" in (tmp_path / "log").read_text()


@native_only
@pytest.mark.parametrize(
    ("env", "code"), [({}, "no-kernel-image"), ({"CUDA_VISIBLE_DEVICES": ""}, "no-device")]
)
def test_a_live_process_with_its_own_variables(machine, loads, env, code):
    with subprocess.Popen(
        [loads], stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=env
    ) as process:
        process.stderr.readline()
        run = machine.healthy().cuvet("check", "--json", "--pid", process.pid)
    assert (run.code, run.codes) == (1, [code])


@pytest.mark.parametrize("pid", ["99999999", "x"])
def test_no_such_process(pid):
    assert cuvet("check", "--pid", pid).code == 2


@pytest.mark.parametrize(
    ("answers", "name", "codes", "outcome"),
    [
        ({}, "fatbin/13.0-sm90.fatbin", [], "native"),
        ({"load": 218}, "ptx/13.0-ptx90-bad-instruction.ptx", ["invalid-ptx"], "fail"),
        ({}, "fatbin/13.0-ptx100.fatbin", ["no-kernel-image", "verify-disagrees"], "fail"),
        ({"crash": "cuModuleLoadData"}, "fatbin/13.0-sm90.fatbin", ["verify-disagrees"], "fail"),
    ],
)
def test_verify(machine, answers, name, codes, outcome):
    run = machine.healthy(**answers).cuvet("check", "--json", "--verify", SPECIMENS / name)
    assert (run.codes, run.json["files"][0]["results"][0]["outcome"]) == (codes, outcome)
    assert run.json["verify"]["disagreed"] == bool(codes)


def verify_many(machine, tmp_path, threads, **answers):
    """The report on 150 modules, of which one is odd, and how many contexts were made."""
    folder, trace = tmp_path / "modules", tmp_path / f"trace{threads}"
    folder.mkdir(exist_ok=True)
    for number in range(150):
        text = ptx_text(90, kernel="odd" if number == 70 else "plain")
        (folder / f"{number}.ptx").write_bytes(text)
    run = machine.healthy(only="odd", trace=trace, **answers).cuvet(
        "check", "--json", "--verify", folder, env={"CUVET_THREADS": str(threads)}
    )
    return run.json, trace.read_text().count("cuDevicePrimaryCtxRetain")


@pytest.mark.parametrize("fault", [{"load": 218}, {"load": 2}, {"crash": "cuModuleLoadData"}])
def test_verify_in_several_children_as_in_one(machine, tmp_path, fault):
    alone, _ = verify_many(machine, tmp_path, 1, memory=80000, **fault)
    several, _ = verify_many(machine, tmp_path, 4, memory=80000, **fault)
    assert several == alone
    assert several["verify"] == {"agreed": 149, "disagreed": 1, "skipped": 0}
    errors = [found for found in several["findings"] if found["severity"] == "error"]
    assert [found["files"] for found in errors] == [[f"{tmp_path}/modules/70.ptx"]]


@pytest.mark.parametrize(("megabytes", "most"), [(0, 1), (3000, 1), (4096, 2), (80000, 4)])
def test_verify_leaves_half_of_the_gpus_memory(machine, tmp_path, megabytes, most):
    report, contexts = verify_many(machine, tmp_path, 4, memory=megabytes)
    assert report["verify"]["agreed"] == 150
    assert 1 <= contexts <= most


def test_verify_with_no_context_for_any_child(machine, tmp_path):
    report, _ = verify_many(machine, tmp_path, 4, memory=80000, crash="cuDevicePrimaryCtxRetain")
    assert report["verify"] == {"agreed": 0, "disagreed": 0, "skipped": 150}
    assert [found["severity"] for found in report["findings"]] == ["warning"]


@pytest.mark.parametrize(
    ("driver", "cuda", "split"), [("580.95.05", 13000, 1), ("570.86", 12080, 0)]
)
def test_verify_compiles_large_ptx_on_threads(machine, tmp_path, driver, cuda, split):
    module, trace = tmp_path / "large.ptx", tmp_path / "trace"
    module.write_bytes(ptx_text(90) + b"\n" * 1000000)
    run = machine.healthy(version=driver, cuda=cuda, trace=trace).cuvet(
        "check", "--json", "--verify", module, env={"CUVET_THREADS": "4"}
    )
    assert run.json["verify"]["agreed"] == 1
    calls = trace.read_text().split()
    assert (calls.count("cuModuleLoadDataEx"), calls.count("cuModuleLoadData")) == (split, 1)


def test_verify_needs_this_machine():
    assert cuvet("check", "--verify", SPECIMENS, "--gpu=H100").code == 2
