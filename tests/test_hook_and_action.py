"""The pre-commit hook under real pre-commit, and the action's steps as a runner would run them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import BUILD, ROOT, Run, cuvet, environment
from packers import write
from test_library import PLAIN

pytestmark = pytest.mark.skipif(not PLAIN, reason="needs a native build with no sanitizer")
HOOKS = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PROMISE = b'[tool.cuvet]\ngpus = ["T4"]\ndriver = "550"\n'
BROKEN, SOUND = b"numpy\ntorch==2.11.0\n", b"numpy\ntorch==2.10.0\n"


def call(words, folder, **env):
    done = subprocess.run(
        words, cwd=folder, env=environment(env), capture_output=True, text=True, check=False
    )
    return Run(done.returncode, done.stdout, done.stderr)


def test_the_hooks_take_what_check_takes_of_a_folder(tmp_path):
    names = """requirements.txt dev-requirements.txt requirements-cpu.txt requirements_rocm6.txt
        requirements-mac-arm.txt requirements-machine.txt environment.yml environment-mps.yaml
        Dockerfile Dockerfile.gpu Dockerfile.cpu Dockerfile.md Dockerfile.j2 gpu.dockerfile
        Dockerfile.dockerignore Containerfile uv.lock poetry.lock pylock.toml pylock.a.toml
        notes.txt config.yml Cargo.lock"""
    names = names.split()
    write(tmp_path, dict.fromkeys(names, b""))
    answer = cuvet("check", ".", "--gpu=T4", "--json", cwd=tmp_path).json
    taken = {item["path"] for item in answer["manifests"]} | {f["path"] for f in answer["files"]}
    for hook in HOOKS:
        chosen = {name for name in names if re.search(hook["files"], f"cpu/{name}")}
        assert {name for name in chosen if not re.search(hook["exclude"], f"cpu/{name}")} == taken


def repository(folder, files):
    write(folder, files)
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "start"], ["tag", "v1"]):
        assert call(["git", *words], folder).code == 0
    return folder


def test_the_hook_stops_a_broken_pin_until_its_plan_is_carried_out(tmp_path):
    name = ".pre-commit-hooks.yaml"
    source = repository(tmp_path / "cuvet", {name: (ROOT / name).read_bytes()})
    hook = {"id": "cuvet-system", "args": ["--promise", "pyproject.toml", "--pypi-only"]}
    config = {"repos": [{"repo": source.as_uri(), "rev": "v1", "hooks": [hook]}]}
    files = {"api/requirements.txt": BROKEN, "requirements-cpu.txt": b"torch==2.11.0\n"}
    files |= {"pyproject.toml": PROMISE, ".pre-commit-config.yaml": json.dumps(config).encode()}
    project = repository(tmp_path / "project", files)
    line = [shutil.which("pre-commit"), "run", "--all-files"]
    env = {"PATH": f"{BUILD}:/usr/bin:/bin", "HOME": tmp_path}
    run = call(line, project, **env)
    assert run.code == 1 and "api/requirements.txt:2: torch==2.11.0" in run.out
    assert call(["sh", "-c", re.search("sed -i.*", run.out)[0]], project).code == 0
    run = call(line, project, **env)
    assert run.code == 0 and "Passed" in run.out


@pytest.fixture
def action(tmp_path):
    work = tmp_path / "work"
    library = (ROOT / "samples/sm_89.so").read_bytes()
    files = {"requirements.txt": BROKEN, "ok/requirements.txt": SOUND, "promise.toml": PROMISE}
    write(work, files | {"dist/a b.so": library, "dist/deep/c.so": library})

    def run(**given):
        """Gives the last step's run, its outputs and its summary."""
        inputs = {name: about.get("default", "") for name, about in ACTION["inputs"].items()}
        inputs |= {"cuvet": str(BUILD / "cuvet")}
        inputs |= {name.replace("_", "-"): value for name, value in given.items()}
        assert set(inputs) == set(ACTION["inputs"])
        output, summary, script = (tmp_path / name for name in ("output", "summary", "step.sh"))
        output.write_text(""), summary.write_text("")
        for step in ACTION["runs"]["steps"]:
            if "if" in step and inputs[re.fullmatch(r"inputs\.(\S+) == ''", step["if"])[1]]:
                continue
            env = {
                name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) \}\}", value)[1]]
                for name, value in step.get("env", {}).items()
            }
            env |= {"GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
            env |= {"GITHUB_ACTION_PATH": ROOT, "RUNNER_TEMP": tmp_path}
            script.write_text(step["run"])
            done = call(["bash", "--noprofile", "--norc", "-eo", "pipefail", script], work, **env)
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        assert done.err == "" and set(outputs) in (set(), set(ACTION["outputs"]))
        return done, outputs, summary.read_text()

    return run


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


def test_a_failure_is_annotated_at_its_line(action):
    done, outputs, summary = action(paths="requirements.txt", promise="promise.toml")
    assert (done.code, outputs["verdict"], outputs["exit-code"]) == (1, "fail", "1")
    first = done.out.splitlines()[0]
    assert first.startswith("::error file=requirements.txt,line=2,title=cuvet%3A driver-too-old::")
    assert "%0Ased -i" in first and "`driver-too-old`" in summary
    assert json.loads(Path(outputs["report"]).read_text())["plans"][0]["checked"]


@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({"paths": "ok", "gpus": "T4, RTX 4090", "driver": "550"}, 0, "cuvet check: ok"),
        ({"paths": "dist/**/*.so\n", "gpus": "L4\nRTX 4090\n", "driver": "550"}, 0, ": ok"),
        ({"paths": "dist/a b.so", "gpus": "T4", "driver": "550"}, 1, "no-kernel-image"),
        ({"paths": "dist", "args": "--gpu 'RTX 4090' --driver 550"}, 0, ": ok"),
        ({"promise": "promise.toml", "allow_unknown": "true"}, 1, "driver-too-old"),
        ({"paths": "dist/*.whl", "gpus": "T4"}, 2, "dist/*.whl"),
        ({"paths": "dist", "gpus": "RTX 4009"}, 2, "did you mean"),
        ({"paths": "dist", "args": "--ignore 'a"}, 2, "::error title=cuvet::No closing"),
        ({"paths": "dist", "cuvet": "/nonexistent"}, 2, "/nonexistent"),
        ({"paths": "dist", "allow_unknown": "maybe"}, 2, "true or false"),
        ({"paths": "ok", "args": "--machine ../bare.json"}, 3, ": unknown"),
        ({"paths": "ok", "args": "--machine ../bare.json", "allow_unknown": "true"}, 0, "code 3"),
    ],
)
def test_inputs_and_exit_codes(action, tmp_path, inputs, code, said):
    (tmp_path / "bare.json").write_text('{"snapshot": 1, "gpus": []}')
    done, _, _ = action(**inputs)
    assert done.code == code and said in done.out


def test_inputs_and_names_stay_text(action, tmp_path):
    write(tmp_path / "work", {"odd/x\n::warning::100%.so": b""})
    done, _, _ = action(paths="odd/*\n$(touch made); --help", gpus="T4", args="--ignore `touch`")
    assert done.code == 2 and "100%25.so" in done.out and "$(touch made); --help" in done.out
    assert all(re.match(r"::\w+ title=cuvet|cuvet check", line) for line in done.out.splitlines())
    assert not (tmp_path / "work/made").exists()
