"""Host code has to fit the machine too: its processor, its C library, and a Jetson's own CUDA."""

import json

import pytest
from builders import Venv, calling, fatbin, for_arm, for_x86, library, ptx_text, versioned
from harness import SPECIMENS, cuvet
from packers import Layout, pe, save, tar, with_dist_info, zipped

DRIVER = "--driver=580.95.05"


@pytest.fixture
def built(tmp_path):
    return library(tmp_path / "made/libk.so", fatbin("sm_80 sm_87 sm_90 sm_120"))


def node(name, gpu="H100", **host):
    machine = {"gpus": [{"name": gpu}], "driver": {"version": "580.95.05"}, "host": host}
    return json.dumps({"snapshot": 1, "name": name, **machine}) + "\n"


def wheel(folder, platform, data):
    files = {**with_dist_info({"planner/_C.so": data})}
    files["planner-1.0.dist-info/WHEEL"] = f"Tag: py3-none-{platform}\n".encode()
    return save(folder / f"planner-1.0-py3-none-{platform}.whl", zipped(files))


@pytest.mark.parametrize(
    ("words", "x86", "arm"),
    [
        (["--gpu=H100"], [], []),
        (["--gpu=H100", "--cpu=arm64"], ["wrong-cpu"], []),
        (["--gpu=H100", "--cpu=amd64"], [], ["wrong-cpu"]),
        (["--gpu=NVIDIA GH200 480GB"], ["wrong-cpu"], []),
        (["--gpu=DGX Spark"], ["wrong-cpu"], []),
        (["--gpu=sm_121"], [], []),
    ],
)
def test_the_processor(tmp_path, built, words, x86, arm):
    for data, codes in ((for_x86(built), x86), (for_arm(built), arm)):
        run = cuvet("check", "--json", save(tmp_path / "libk.so", data), DRIVER, *words)
        assert (run.code, run.codes) == (len(codes), codes)
        assert run.json["files"][0]["results"][0]["outcome"] == ("fail" if codes else "native")


def test_a_host_with_no_gpu_is_not_where_it_runs(tmp_path, machine, built):
    for data in (for_x86(built), for_arm(built)):
        run = machine.cuvet("check", "--json", save(tmp_path / "libk.so", data))
        assert "wrong-cpu" not in run.codes


def test_a_gate_fails_only_the_gpu_that_comes_with_arm(tmp_path, built):
    file = save(tmp_path / "libk.so", for_x86(built))
    run = cuvet("check", "--json", file, "--gpu=H100", "--gpu=GH200", DRIVER)
    assert (run.code, run.codes) == (1, ["wrong-cpu"]) and "GH200" in run.findings[0]["evidence"][0]
    text = cuvet("check", file, "--gpu=H100", "--gpu=GH200", DRIVER).out
    assert "native" in text and "fail" in text


def test_arm_nodes_are_excluded(tmp_path, built):
    file = save(tmp_path / "libk.so", for_x86(built))
    nodes = node("a1", cpu="x86_64") + node("g1", "GH200", cpu="aarch64") + node("g2", "GH200")
    run = cuvet("check", "--json", file, "--machine=-", stdin=nodes)
    assert run.json["fleet"]["slurm_exclude"] == "g[1-2]"


def kubernetes(**nodes):
    common = {"gpu.compute.major": "9", "gpu.compute.minor": "0", "gpu.count": "1"}
    common |= {"gpu.product": "NVIDIA-H100", "cuda.driver-version.full": "580.95.05"}
    items = []
    for name, (cpu, own) in nodes.items():
        labels = {f"nvidia.com/{key}": value for key, value in (common | own).items()}
        metadata = {"name": name, "labels": {**labels, "kubernetes.io/arch": cpu}}
        items.append({"kind": "Node", "metadata": metadata})
    return json.dumps({"kind": "List", "items": items})


def test_kubernetes_nodes_of_another_processor_or_with_no_gpu_to_give(tmp_path, built):
    nodes = kubernetes(
        fits=("amd64", {}),
        arm=("arm64", {}),
        invalid=("amd64", {"gpu.product": "NVIDIA-H100-MIG-INVALID", "gpu.count": "0"}),
        none=("amd64", {"gpu.count": "0"}),
    )
    file = save(tmp_path / "libk.so", for_x86(built))
    run = cuvet("check", "--json", file, "--machine=-", stdin=nodes)
    assert sorted(run.codes) == ["no-device", "wrong-cpu"]
    affinity = json.dumps(run.json["fleet"]["kubernetes_affinity"])
    assert '"amd64"' in affinity and "arm64" not in affinity
    assert '"nvidia.com/gpu.count", "operator": "In", "values": ["1"]' in affinity


@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
def test_a_node_takes_its_own_wheel_or_image(tmp_path, built, cpu):
    stale = library(tmp_path / "made/libold.so", fatbin("sm_70"))
    for broken in ("x86_64", "aarch64"):
        x86 = for_x86(stale if broken == "x86_64" else built)
        arm = for_arm(stale if broken == "aarch64" else built)
        wheel(tmp_path / "dist", "manylinux_2_28_x86_64", x86)
        wheel(tmp_path / "dist", "manylinux_2_28_aarch64", arm)
        layout = Layout().image({"x.so": x86}).image({"x.so": arm}, cpu="arm64")
        for path in (tmp_path / "dist", save(tmp_path / "a.tar", tar(layout.files))):
            run = cuvet("check", "--json", path, "--gpu=H100", DRIVER, f"--cpu={cpu}")
            assert run.codes == ["no-kernel-image"] * (broken == cpu)


def test_an_image_for_another_processor(tmp_path, built):
    layout = Layout().image({"x.so": for_x86(built), "tools/arm/y.so": for_arm(built)})
    path = save(tmp_path / "a.tar", tar(layout.files))
    assert cuvet("check", "--json", path, "--gpu=GH200", DRIVER).codes == ["wrong-cpu"]
    assert cuvet("check", "--json", path, "--gpu=H100", "--cpu=x86_64", DRIVER).codes == []


def test_the_glibc_floor(tmp_path, built):
    libc = versioned(tmp_path / "made/libc.so.6", "GLIBC_2.34", "late")
    new = library(tmp_path / "libk.so", fatbin("sm_90"), needs=[libc], source=calling("late"))
    words = ("check", "--json", "--gpu=H100", DRIVER)
    assert cuvet(*words, new, "--glibc=2.34").codes == []
    assert cuvet(*words, new, "--glibc=2.4").codes == ["library-mismatch"]
    assert cuvet("inspect", "--json", new).json["files"][0]["glibc"] == "2.34"
    nodes = node("old1", glibc="2.28") + node("new1", glibc="2.39")
    run = cuvet("check", "--json", new, "--machine=-", stdin=nodes)
    assert run.json["fleet"]["slurm_exclude"] == "old1"
    image = save(tmp_path / "a.tar", tar(Layout().image({"x.so": new.read_bytes()}).files))
    assert cuvet(*words, image, "--glibc=2.28").codes == []
    wheel(tmp_path / "dist", "manylinux_2_34_x86_64", built.read_bytes())
    assert cuvet(*words, tmp_path / "dist", "--glibc=2.28").codes == ["library-mismatch"]
    wheel(tmp_path / "dist", "manylinux_2_17_x86_64", built.read_bytes())
    assert cuvet(*words, tmp_path / "dist", "--glibc=2.28").codes == []


SPELLINGS = {
    "12.6": [
        *(
            "36.4.3",
            "R36.4.3",
            "r36.4",
            "L4T 36.4.3",
            "Jetson Linux 36.4.7",
            "36.4.3-20250107174145",
        ),
        *("JetPack 6.2", "jetpack-6.2.1", "JP6.1", "JetPack 6.2+b77", "JetPack 6.1 (rev. 1)"),
        *("540.4.0", "540.5.0", "# R36 (release), REVISION: 4.3, GCID: 1, BOARD: generic"),
    ],
    "12.2": ["JetPack 6.0", "JetPack 6.0 DP", "36.3", "540.3.0"],
    "11.4": ["JetPack 5", "JetPack 5.1.2", "R35", "35.4.1"],
    "10.2": ["JetPack 4.6.1", "R32.7.4"],
    "13.0": ["JetPack 7.0", "38.2.1"],
    "13.2": ["JetPack 7.2", "R39.2"],
}


@pytest.mark.parametrize("cuda", SPELLINGS)
def test_every_spelling_of_a_jetpack(cuda):
    for text in SPELLINGS[cuda]:
        machine = json.loads(cuvet("snapshot", "--driver", text).out)
        assert (machine["driver"]["cuda"], machine["host"]["cpu"]) == (cuda, "aarch64"), text
        assert "estimated" not in machine["driver"], text


@pytest.mark.parametrize("text", ["6.2", "5.1.2", "25.1", "99.9", "12.60", "JetPack 2", "61000"])
def test_what_is_no_driver_is_refused(text):
    assert cuvet("snapshot", "--driver", text).code == 2


@pytest.mark.parametrize(
    ("name", "cc"),
    [
        *((name, "8.7") for name in ("Orin (nvgpu)", "Orin", "Jetson Orin Nano Super")),
        ("NVIDIA Jetson Orin Nano Developer Kit", "8.7"),
        ("NVIDIA Jetson Orin Nano Engineering Reference Developer Kit Super", "8.7"),
        ("NVIDIA Tegra X1", "5.3"),
        ("NVIDIA Tegra X2", "6.2"),
        ("NVIDIA Thor", "11.0"),
        ("Tesla M10", "5.0"),
        ("NVIDIA T4G", "7.5"),
        ("GRID T4-2B4", "7.5"),
        *((name, "8.0") for name in ("A100X", "GRID A100D-80C", "GRID A100DX-1-10CME")),
        ("NVIDIA RTXA6000-48Q", "8.6"),
        ("NVIDIA RTX6000-Ada-12Q", "8.9"),
        ("NVIDIA H100XM-3-40C", "9.0"),
        ("GRID V100-16Q", "7.0"),
    ],
)
def test_names(name, cc):
    assert json.loads(cuvet("snapshot", "--gpu", name).out)["gpus"][0]["compute_capability"] == cc


@pytest.mark.parametrize(
    ("gpu", "driver", "ptx", "codes", "step"),
    [
        ("Orin", "JetPack 6.2", "8.5", [], None),
        ("Orin", "JetPack 6.0", "8.5", ["ptx-too-new"], "move to JetPack 6.1"),
        ("Orin", "JetPack 6", "8.5", ["cannot-tell"], None),
        ("Orin", "540.4.0", "8.7", ["ptx-too-new"], "install Jetson's cuda-compat package"),
        ("Orin", "JetPack 6.2", "9.0", ["ptx-too-new"], "move to JetPack 7.2"),
        ("Xavier", "JetPack 5.1", "8.5", ["ptx-too-new"], None),
        ("Xavier", "JetPack 6.2", "7.0", ["gpu-dropped-by-driver"], None),
        ("Thor", "JetPack 6.2", "7.0", ["driver-too-old-for-gpu"], "move to JetPack 7.0"),
    ],
)
def test_a_jetson_is_offered_only_the_jetpacks_that_it_can_have(
    tmp_path, gpu, driver, ptx, codes, step
):
    file = save(tmp_path / "k.ptx", ptx_text(70, ptx))
    run = cuvet("check", "--json", file, "--gpu", gpu, "--driver", driver)
    assert run.codes == codes
    steps = [one["summary"] for plan in run.json["plans"] for one in plan["steps"]]
    offered = [summary for summary in steps if "JetPack" in summary or "Jetson's" in summary]
    assert offered[0].startswith(step) if step else not offered


def test_a_build_for_arm_servers_is_not_for_a_jetson(tmp_path, built):
    server = for_arm(library(tmp_path / "made/libs.so", fatbin("sm_80 compute_80")))
    for path, before, after in (
        (save(tmp_path / "libcublas.so.12", server), ["wrong-cpu"], []),
        (wheel(tmp_path / "a", "manylinux_2_28_aarch64", server), ["cannot-tell"], []),
        (wheel(tmp_path / "b", "manylinux_2_28_aarch64", for_arm(built)), [], []),
        (save(tmp_path / "libmine.so", server), [], []),
    ):
        for driver, codes in (("JetPack 6.2", before), ("12.6", before), ("JetPack 7.2", after)):
            assert cuvet("check", "--json", path, "--gpu=Orin", "--driver", driver).codes == codes


@pytest.mark.parametrize("driver", ["JetPack 6.2", "540.4.0", "12.6"])
def test_a_jetson_gets_its_own_torch(tmp_path, driver):
    words = ("--json", "--gpu=Orin", "--driver", driver, "--python-version=3.10")
    picked = json.dumps(cuvet("pick", "torch", *words).json["plans"][0])
    assert "jp6/cu126" in picked and "nvidia-" not in picked
    assert cuvet("pick", "nvidia-cublas-cu12", *words).code == 1


def test_lookup():
    for words in (("jetpack", "6.2"), ("l4t", "36.4.3"), ("R36.4.3",), ("driver", "JetPack 6.2")):
        card = cuvet("lookup", "--json", *words).json["result"]
        assert (card["jetpack"], card["l4t"], card["cuda"]) == ("6.2", "36.4.3", "12.6")
    assert cuvet("lookup", "--json", "jetpack", "9.0").json["result"]["estimated"]
    assert cuvet("lookup", "l4t", "six").code == 2


def test_an_environment_for_another_processor_is_said_once(tmp_path):
    venv = Venv(tmp_path / "venv")
    for file in venv.torch():
        file.write_bytes(for_x86(file))
    run = cuvet("check", "--json", venv.root, "--gpu=GH200", DRIVER)
    assert run.codes == ["wrong-cpu"]
    assert not any(plan.get("install") for plan in run.json["plans"])


def snapshots(**nodes):
    return "".join(
        cuvet("snapshot", "--name", name, "--gpu", gpu, "--driver", driver).out
        for name, (gpu, driver) in nodes.items()
    )


def test_each_node_of_a_mixed_fleet_is_told_its_own_way_to_a_driver(tmp_path):
    nodes = snapshots(
        a1=("Orin", "JetPack 6.2"),
        a2=("Orin", "JetPack 6.1"),
        b1=("Orin", "JetPack 5.1.2"),
        g1=("GH200", "550.54.14"),
    )
    path = save(tmp_path / "a.ptx", ptx_text("80", "8.7"))
    plans = cuvet("check", "--json", path, "--machine=-", stdin=nodes).json["plans"]
    steps = [step["summary"] for step in next(p for p in plans if p["needs_root"])["steps"]]
    starts = (
        "on a[1-2]: install Jetson's",
        "on b1: move to JetPack 6.0 (L4T 36.3.0",
        "on g1: install driver 570",
    )
    assert len(steps) == len(starts) and all(map(str.startswith, sorted(steps), starts))


@pytest.mark.parametrize("gpu", ["Orin", "Xavier"])
def test_a_snapshot_keeps_its_jetpack(tmp_path, gpu):
    file = save(tmp_path / "k.ptx", ptx_text(70, "7.0"))
    read = cuvet("check", file, "--machine=-", stdin=snapshots(a=(gpu, "JetPack 6.2")))
    given = cuvet("check", file, "--gpu", gpu, "--driver=JetPack 6.2")
    assert read.code == given.code and "JetPack 6.2 (L4T 36.4.3" in read.out


def test_a_named_wheel_with_no_gpu_code_has_to_fit_too(tmp_path):
    plain = library(tmp_path / "made/libp.so", source="int f(void) { return 0; }")
    x86 = wheel(tmp_path, "manylinux_2_28_x86_64", for_x86(plain))
    arm = wheel(tmp_path, "manylinux_2_28_aarch64", for_arm(plain))
    for words, codes in (
        ([x86], ["wrong-cpu"]),
        ([arm], []),
        ([x86, arm], []),
        ([arm, "--glibc=2.17"], ["library-mismatch"]),
        ([wheel(tmp_path, "any", for_x86(plain))], []),
    ):
        assert cuvet("check", "--json", *words, "--gpu=GH200", DRIVER).codes == codes


def test_another_processors_wheel_is_spare_though_its_own_does_not_fit(tmp_path, built):
    wheel(tmp_path / "dist", "manylinux_2_34_x86_64", for_x86(built))
    wheel(tmp_path / "dist", "manylinux_2_34_aarch64", for_arm(built))
    run = cuvet("check", "--json", tmp_path / "dist", "--gpu=GH200", DRIVER, "--glibc=2.28")
    assert run.codes == ["library-mismatch"]


def test_a_runtime_that_is_too_new_does_not_hide_the_processor(tmp_path, built):
    files = with_dist_info({"nvidia/libcurand.so.10": for_x86(built)}, "nvidia_curand_cu12")
    save(tmp_path / "dist/a.whl", zipped(files))
    save(tmp_path / "dist/libk.so", for_arm(SPECIMENS / "so/13.0-sm90.so"))
    run = cuvet("check", "--json", tmp_path / "dist", "--gpu=GH200", "--driver=550.54.14")
    assert sorted(run.codes) == ["driver-too-old", "wrong-cpu"]


@pytest.mark.parametrize(
    ("words", "glibc"),
    [
        (["--driver=JetPack 7.2"], "2.39"),
        (["--driver=JetPack 5.1.2"], "2.31"),
        (["--driver=JetPack 6.1"], "2.35"),
        (["--driver=JetPack 7.2", "--glibc=2.28"], "2.28"),
    ],
)
def test_another_jetpack_brings_its_own_glibc(words, glibc):
    run = cuvet("snapshot", "--machine=-", *words, stdin=snapshots(a=("Orin", "JetPack 6.2")))
    assert json.loads(run.out)["host"]["glibc"] == glibc


def test_a_jetson_is_told_nothing_of_desktop_drivers(tmp_path):
    file = save(tmp_path / "libk.so", for_arm(SPECIMENS / "so/13.0-sm80_ptx80.so"))
    old = cuvet("check", file, "--gpu=Orin", "--driver=JetPack 6.2").out
    assert "driver-too-old" in old and "580" not in old
    skipped = cuvet("check", file, "--gpu=Orin", "--driver=JetPack 7.0").out
    assert "(JetPack 7.0) does not support Orin" in skipped


@pytest.mark.parametrize(("bare", "jetpack"), [("5.1.2-b104", "5.1.2"), ("6.2+b77", "6.2")])
def test_the_version_of_apts_jetpack(bare, jetpack):
    words = ("check", SPECIMENS / "so/13.0-sm80_ptx80.so", "--gpu=Jetson AGX Orin", "--driver")
    assert cuvet(*words, bare).out == cuvet(*words, f"JetPack {jetpack}").out != ""
    assert cuvet(*words, jetpack).code == 2


def test_diff_counts_a_processor_that_is_lost(tmp_path, built):
    x86 = wheel(tmp_path / "both", "linux_x86_64", for_x86(built))
    arm = wheel(tmp_path / "both", "linux_aarch64", for_arm(built))
    for old, new in ((x86, arm), (arm, x86), (x86.parent, x86)):
        run = cuvet("diff", "--json", old, new)
        assert (run.code, run.codes) == (1, ["wrong-cpu"])
    assert cuvet("diff", x86, arm).out.startswith("x86_64 lost")
    assert "<failure" in cuvet("diff", x86, arm, "--format=junit").out
    assert cuvet("diff", x86, x86.parent).code == 0
    images = [
        save(
            tmp_path / f"{cpu}.tar",
            tar(Layout().image({"a.fatbin": fatbin("sm_90")}, cpu=cpu).files),
        )
        for cpu in ("amd64", "arm64")
    ]
    assert cuvet("diff", "--json", *images).codes == ["wrong-cpu"]


def test_what_is_for_another_processor_is_not_said_to_have_no_gpu_code(tmp_path):
    host_only = for_x86(library(tmp_path / "libh.so"))
    image = save(tmp_path / "a.tar", tar(Layout().image({"a": b"a"}).files))
    for path in (wheel(tmp_path, "linux_x86_64", host_only), image):
        for gpus in (["--gpu=GH200"], ["--gpu=GH200", "--gpu=GB200"]):
            out = cuvet("check", path, *gpus, DRIVER).out
            assert "error[wrong-cpu]" in out and "no GPU code" not in out


def test_a_step_by_hand_names_all_its_nodes(tmp_path, built):
    file = save(tmp_path / "libk.so", for_x86(built))
    nodes = [node("a", cpu="aarch64"), node("b", "A100", cpu="aarch64"), node("c", cpu="x86_64")]
    run = cuvet("check", "--json", file, "--machine=-", stdin="".join(nodes))
    assert [plan["summary"] for plan in run.json["plans"]] == ["on a,b: build it again for aarch64"]


@pytest.mark.parametrize(
    ("name", "failing"),
    [
        ("planner.dll", {"linux"}),
        ("planner.so", {"windows"}),
        ("planner-1.0-py3-none-win_amd64.whl", {"linux", "wsl"}),
        ("planner-1.0-py3-none-manylinux_2_17_x86_64.whl", {"windows"}),
        ("planner-1.0-py3-none-any.whl", set()),
    ],
)
def test_a_file_for_another_system(tmp_path, name, failing):
    windows = "dll" in name or "win" in name
    code = (
        pe(fatbin("sm_75")) if windows else library(tmp_path / "a.so", fatbin("sm_75")).read_bytes()
    )
    member = "planner/_C.pyd" if windows else "planner/_C.so"
    (tmp_path / name).write_bytes(
        zipped(with_dist_info({member: code})) if ".whl" in name else code
    )
    words = ("check", tmp_path / name, "--gpu=T4", "--driver=580", "--json")
    assert cuvet(*words).codes == []
    for system in ("linux", "wsl", "windows"):
        assert cuvet(*words, "--os", system).codes == ["wrong-cpu"] * (system in failing), system
