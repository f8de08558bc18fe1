"""Snapshots, and --machine with many of them."""

import itertools
import json
import os
import random
import re
import xml.etree.ElementTree as ET

import pytest
from harness import H100, ROOT, SPECIMENS, cuvet

PROGRAM = SPECIMENS / "so/13.0-sm80_ptx80.so"
FITS, OLD_DRIVER, OLD_GPU = ("8.0", "580.95.05"), ("8.0", "535.104.05"), ("7.5", "580.95.05")


def snapshot(kind=FITS, name=None, count=1, **host):
    gpus = [{"compute_capability": kind[0]}] * count
    named = {"name": name} if name else {}
    value = {"snapshot": 1, **named, "gpus": gpus, "driver": {"version": kind[1]}, "host": host}
    return json.dumps(value)


def check(text, *flags):
    text = text if isinstance(text, (str, bytes)) else "\n".join(text) + "\n"
    return cuvet("check", PROGRAM, "--machine", "-", *(flags or ["--json"]), stdin=text)


def groups(run):
    return [(group["verdict"], group["hostlist"]) for group in run.json["fleet"]["groups"]]


def expand(hostlist):
    for stem, ranges in re.findall(r"([^,\[]+)(?:\[(.*?)\])?", hostlist):
        for first, _, last in (part.partition("-") for part in ranges.split(",")):
            numbers = range(int(first), int(last or first) + 1) if first else ()
            yield from [f"{stem}{number:0{len(first)}}" for number in numbers] or [stem]


def pretty(text):
    return json.dumps(json.loads(text), indent=2)


@pytest.mark.parametrize(
    "spell",
    [
        pretty,
        lambda text: "\ufeff" + pretty(text).replace("\n", "\r\n"),
        lambda text: f"Robot: the one in ${{LAB}}\n\n```json\n{pretty(text)}\n```\nThanks, all!",
        lambda text: re.sub(r"\n +", "\n", pretty(text)),
        lambda text: "\n".join(text[at : at + 80] for at in range(0, len(text), 80)),
        lambda text: f"$ cuvet snapshot\n{text}",
        lambda text: f"gpu1: {text}gpu1: {text}",
        lambda text: f"[{text}]",
        lambda text: json.dumps(json.loads(text), sort_keys=True),
        lambda text: check(text).out,
    ],
)
def test_one_snapshot_gives_the_plain_report(machine, spell):
    text = machine.healthy([H100] * 2).cuvet("snapshot").out
    expected = check(text).json
    assert "fleet" not in expected and expected["verdict"] == "ok"
    assert check(spell(text)).json == expected
    again = cuvet("snapshot", "--machine", "-", stdin=spell(text)).out
    assert json.loads(again) == json.loads(text)


def test_under_srun_a_snapshot_is_named_and_short(machine):
    machine.healthy([H100] * 8)
    brief = machine.cuvet("snapshot", env={"SLURMD_NODENAME": "a", "SLURM_STEP_ID": 0}).out
    assert [gpu["count"] for gpu in json.loads(brief)["gpus"]] == [8]
    assert groups(check([brief, machine.cuvet("snapshot", "--name", "b").out])) == [("ok", "a,b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no snapshot"),
        ("hello there", "line 1: it is not a snapshot"),
        ('{"a": 1}', "not a cuvet snapshot"),
        ('{"snapshot": 2, "gpus": []}', "newer cuvet"),
        ('{"snapshot": 1, "gpus": [{"count": 2000}]}', "too many GPUs"),
        ('{"snapshot": 1, "gpus": [', "cut short"),
        (snapshot().encode("utf-16"), "UTF-16"),
        (b"\x7fELF\0\0", "not text"),
        ('{"items": [{"kind": "Pod", "metadata": {"name": "p"}}]}', "not a node"),
        ('{"items": [{"metadata": {"name": "cpu"}}]}', "no node has the labels"),
    ],
)
def test_no_machine(text, message):
    run = check(text)
    assert run.code == 2 and message in run.err


def test_a_fifo_with_no_writer_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert cuvet("check", PROGRAM, "--machine", tmp_path / "fifo").code == 2


def test_other_commands_refuse_a_fleet():
    run = cuvet("snapshot", "--machine", "-", stdin=snapshot() + "\n" + snapshot())
    assert run.code == 2 and "takes one machine" in run.err


NODES = {"n1": FITS, "n2": OLD_DRIVER, "n3": FITS, "n4": OLD_GPU, "n5": OLD_DRIVER}
GROUPS = [("fail", "n[2,5]"), ("fail", "n4"), ("ok", "n[1,3]")]


@pytest.mark.parametrize(
    "line",
    [
        lambda name, kind: snapshot(kind, name),
        lambda name, kind: f" {name[1]}: {snapshot(kind, name)}\r",
        lambda name, kind: f"{name}: {snapshot(kind)}",
        lambda name, kind: f"[1,{name[1]}]<stdout>:{snapshot(kind, name)}",
        lambda name, kind: f"# rack 1\n\n{pretty(snapshot(kind, name))}",
        lambda name, kind: snapshot(kind, name) * 2,
    ],
)
def test_nodes_that_are_alike_form_a_group(line):
    run = check([line(name, kind) for name, kind in NODES.items()])
    assert (run.code, groups(run)) == (1, GROUPS)
    assert run.json["fleet"]["slurm_exclude"] == "n[2,4-5]"
    assert run.codes == ["driver-too-old", "no-kernel-image"]
    assert run.findings[0]["evidence"][0] == "on 2 nodes: n[2,5]"
    results = {result["gpu"]: result["error"] for result in run.json["files"][0]["results"]}
    assert results == {"sm_80": 35, "sm_75": 209}


def test_a_folder_names_its_nodes(tmp_path):
    for name, kind in NODES.items():
        (tmp_path / f"{name}.json").write_text(pretty(snapshot(kind)))
    assert groups(cuvet("check", PROGRAM, "--machine", tmp_path, "--json")) == GROUPS
    flags = [f"--machine={file}" for file in tmp_path.iterdir()]
    assert groups(cuvet("check", PROGRAM, *flags, "--json")) == GROUPS


@pytest.mark.parametrize("size", [7, 33, 64])
def test_pieces_from_srun_are_joined(size):
    tasks = [
        [f"{rank}: {text[at : at + size]}" for at in range(0, len(text), size)]
        for rank, text in enumerate(snapshot(kind, name) for name, kind in NODES.items())
    ]
    lines = [line for pieces in itertools.zip_longest(*tasks) for line in pieces if line]
    assert groups(check(lines)) == GROUPS


def test_bad_lines_are_named_and_their_nodes_excluded():
    run = check(
        [
            f"n1: {snapshot()}",
            "n2: bash: cuvet: command not found",
            f"n3: {snapshot()[:40]}",
            "pdsh@head: n4: ssh exited with exit code 255",
            "srun: error: n5: task 4: Killed",
            "srun: job 7 queued and waiting for resources",
            snapshot(name="n6")[:45],
            "not json",
            f"n7: {snapshot(('eight', '580'))}",
            '{"snapshot": 1, "gpus": [,]}',
            "\0\0\0",
            snapshot(name="n8"),
        ]
    )
    fleet = run.json["fleet"]
    assert (run.code, groups(run), fleet["slurm_exclude"]) == (2, [("ok", "n[1,8]")], "n[2-7]")
    assert [bad["line"] for bad in fleet["bad_lines"]] == [2, 3, 4, 5, 7, 8, 9, 10, 11]
    assert "line 2 (n2)" in run.findings[0]["message"]


def test_the_exclude_list_is_exactly_the_misfits():
    chance = random.Random(7)
    names = {
        f"{chance.choice(['n', 'r1n', 'gpu-'])}{chance.randrange(120):0{chance.choice([1, 2, 3])}}"
        for _ in range(900)
    }
    kinds = {name: chance.choice([FITS, OLD_GPU, OLD_DRIVER]) for name in [*sorted(names), "n"]}
    fleet = check([snapshot(kind, name) for name, kind in kinds.items()]).json["fleet"]
    assert sorted(expand(fleet["slurm_exclude"])) == sorted(n for n in kinds if kinds[n] != FITS)


def test_only_host_names_reach_the_exclude_list():
    lines = [snapshot(OLD_GPU, name) for name in ("$(id)", "a,b", None, "n1")]
    out = check(lines, "--format=text").out
    assert "  --exclude=n1\n" in out and "No exclude list can name 3 of" in out


def test_a_node_that_cannot_be_judged_does_not_fit():
    bare = '{"snapshot": 1, "name": "login", "gpus": [], "host": {"libcuda_kind": "absent"}}'
    run = check([snapshot(name="n1"), bare])
    assert (run.code, run.json["fleet"]["slurm_exclude"]) == (3, "login")


def test_no_node_fits_what_cannot_be_read():
    lines = snapshot(name="n1") + "\n" + snapshot(name="n2")
    run = cuvet("check", "absent", "--machine", "-", "--json", stdin=lines)
    assert (run.code, groups(run)) == (2, [("unknown", "n[1-2]")])


def test_flags_apply_to_every_node():
    lines = [snapshot(FITS, "a100"), snapshot(("9.0", "535.104.05"), "h100")]
    assert check(lines, "--driver", "580").code == 0
    run = check(lines, "--driver", "580", "--require", "native", "--json")
    assert run.json["fleet"]["slurm_exclude"] == "h100"


def test_formats():
    lines = [snapshot(kind, name) for name, kind in NODES.items()]
    for output in ("text", "markdown", "html", "junit"):
        assert "--exclude=n[2,4-5]" in check(lines, "--format", output).out
    suite = ET.fromstring(check(lines, "--format", "junit").out)
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")


CLUSTER = json.loads((ROOT / "docs/examples/nodes.json").read_text())


def selected(affinity, cluster):
    def matches(labels, key, operator, values=()):
        return labels.get(key) in values if operator == "In" else key not in labels

    terms = affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return {
        node["metadata"]["name"]
        for node in cluster["items"]
        for term in terms["nodeSelectorTerms"]
        if all(matches(node["metadata"]["labels"], **match) for match in term["matchExpressions"])
    }


def test_kubernetes():
    run = check(json.dumps(CLUSTER, indent=4))
    fleet = run.json["fleet"]
    assert groups(run) == [
        ("fail", "a100-old"),
        ("fail", "t4-shared"),
        ("unknown", "fresh"),
        ("ok", "a100-mig"),
        ("ok", "h100"),
    ]
    assert fleet["groups"][0]["machine"]["driver"] == {"version": "535.104.05", "cuda": "12.2"}
    assert (fleet["skipped_nodes"], fleet["slurm_exclude"]) == (["control-plane"], None)
    assert selected(fleet["kubernetes_affinity"], CLUSTER) == {"a100-mig", "h100"}
    assert 'operator: In, values: ["580.95.05"]' in check(json.dumps(CLUSTER), "--all").out


def test_items_at_the_margin_stay_in_their_list():
    items = ",\n".join(json.dumps(item, indent=2) for item in CLUSTER["items"])
    assert check(f'{{"items": [\n{items}\n]}}').json == check(json.dumps(CLUSTER)).json


def test_the_affinity_selects_exactly_the_nodes_that_fit():
    chance = random.Random(3)
    choices = [
        [{"gpu.compute.major": major, "gpu.compute.minor": "0"} for major in "789"]
        + [{"gpu.product": "NVIDIA-L4"}, {"gpu.present": "true"}],
        [{"cuda.driver-version.full": full} for full in ("535.1", "580.1", "580.2", "unknown")]
        + [{"cuda.driver.major": "580", "cuda.driver.minor": "1", "cuda.driver.rev": ""}, {}],
        [{"cuda.runtime.major": major, "cuda.runtime.minor": "0"} for major in ("0", "12", "13")]
        + [{}],
    ]
    for _ in range(10):
        items = []
        for number in range(40):
            pairs = [pair for choice in choices for pair in chance.choice(choice).items()]
            labels = {f"nvidia.com/{key}": value for key, value in pairs}
            items.append({"metadata": {"name": f"n{number}", "labels": labels}})
        fleet = check(json.dumps({"items": items})).json["fleet"]
        fit = [group["nodes"] for group in fleet["groups"] if group["verdict"] == "ok"]
        assert selected(fleet["kubernetes_affinity"], {"items": items}) == {*itertools.chain(*fit)}


def doctor(lines):
    return cuvet("doctor", "--machine", "-", "--json", stdin="\n".join(lines))


def test_doctor_finds_odd_nodes():
    lines = [snapshot(FITS, f"n{number}", 8, module_open=True) for number in range(10)]
    lines += [snapshot(("7.5", "535.104.05"), f"t{number}") for number in range(4)]
    assert doctor(lines).findings == []
    lines += [snapshot(OLD_DRIVER, "stale", 8), snapshot(FITS, "short", 7)]
    lines += [snapshot(FITS, "closed", 8, module_open=False), snapshot(("8.9", "580"), "stray")]
    run = doctor(lines)
    odd = {item["evidence"][0].split()[-1]: item["severity"] for item in run.findings}
    assert odd == {"short": "warning", "stale": "note", "closed": "note", "stray": "note"}
    assert (run.code, run.codes) == (0, ["odd-node"])


def test_doctor_finds_broken_nodes(machine):
    machine.healthy()
    lines = [machine.cuvet("snapshot", "--name", name).out for name in ("n1", "n3")]
    machine.library("libcuda", "570.26", cuda=12080, init=803)
    run = doctor([*lines, machine.cuvet("snapshot", "--name", "n2").out])
    assert (run.code, groups(run)) == (1, [("fail", "n2"), ("ok", "n[1,3]")])
    assert run.codes == ["driver-library-mismatch"]


@pytest.mark.parametrize("words", [["check", PROGRAM], ["doctor"]])
def test_a_groups_machine_is_masked_as_a_snapshot_is(words):
    env = {"CUDA_VISIBLE_DEVICES": "GPU-1f2e3d4c-aaaa"}
    lines = [
        json.dumps({**json.loads(snapshot(kind, name, libcuda_path="/srv/dan/l.so")), "env": env})
        for name, kind in (("a", FITS), ("b", OLD_DRIVER))
    ]
    run = cuvet(*words, "--machine=-", "--json", stdin="\n".join(lines), env={"USER": "dan"})
    assert [
        (group["machine"]["env"], group["machine"]["host"]["libcuda_path"])
        for group in run.json["fleet"]["groups"]
    ] == 2 * [({"CUDA_VISIBLE_DEVICES": "GPU-..."}, "/srv/USER/l.so")]
