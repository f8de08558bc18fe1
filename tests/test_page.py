"""The page, in Chromium. `make test-web` builds it and runs these."""

import csv
import gzip
import os
import shutil
from pathlib import Path

import pytest
from builders import fatbin, library
from harness import ROOT, cuvet
from packers import pe, with_dist_info, zipped

if "CUVET_SITE" not in os.environ:
    pytest.skip("needs emscripten and Chromium: make test-web", allow_module_level=True)

from browser import Page
from selenium.webdriver import ActionChains, Keys

SITE = Path(os.environ["CUVET_SITE"]).resolve()
INSTALLS = ROOT / "tests/installs"
LOG = ROOT / "tests/logs/ptx-too-new.txt"
PTX_ONLY = ROOT / "samples/ptx-only.so"
SMI = """+-----------------------------------------------------------------------------------------+
| NVIDIA-SMI 576.57                 Driver Version: 576.57         CUDA Version: 12.9     |
|-----------------------------------------+------------------------+----------------------+
| GPU  Name                  Driver-Model | Bus-Id          Disp.A | Volatile Uncorr. ECC |
|=========================================+========================+======================|
|   0  NVIDIA GeForce RTX 5080      WDDM  |   00000000:01:00.0  On |                  N/A |
+-----------------------------------------+------------------------+----------------------+
"""


def rows(name):
    with (INSTALLS / name).open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def flags(fields):
    return [
        f"--{name.replace('_', '-')}={each}"
        for name, value in fields.items()
        for each in value.split(",")
    ]


@pytest.fixture(scope="module")
def browser():
    page = Page(SITE)
    yield page
    page.close()


@pytest.fixture
def page(browser):
    browser.screen()
    browser.requests.clear()
    browser.open()
    yield browser
    assert browser.complaints() == []
    assert all(
        line.startswith(f"GET /{SITE.name}/") and "?" not in line for line in browser.requests
    )


def test_it_is_small():
    files = [path for path in SITE.iterdir() if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes())) for path in files) < 1_500_000


def test_every_report_gets_the_commands_json(page):
    reports = sorted([*ROOT.glob("tests/reports/*.txt"), *ROOT.glob("tests/logs/*.txt")])
    assert len(reports) > 100
    differing = []
    for path in reports:
        page.paste("log", path.read_bytes().decode(errors="replace"))
        if page.json() != cuvet("explain", path, "--json").json:
            differing.append(path.name)
    assert differing == []


def test_every_pick_gets_the_commands_json(page):
    for row in rows("picks.tsv"):
        machine = {"gpu": row["gpu"], "driver": row["driver"], "python_version": row["python"]}
        page.go("pick", want=row["want"], **machine)
        assert page.json() == cuvet("pick", *row["want"].split(), *flags(machine), "--json").json
        assert page.texts("table.grid")


def test_every_manifest_gets_the_commands_json(page, tmp_path):
    for row in rows("manifests.tsv"):
        path = INSTALLS / row["file"]
        machine = {"gpu": row["gpu"], "driver": row["driver"], "cpu": "x86_64", "glibc": "2.35"}
        if row["python"] != "-":
            machine["python_version"] = row["python"]
        alone = tmp_path / path.parent.name / path.name
        alone.parent.mkdir(exist_ok=True)
        shutil.copy(path, alone)
        page.go("check", **machine)
        page.choose("check-files", alone)
        command = ("check", path.name, *flags(machine), "--json")
        assert page.texts("table.grid")
        assert page.json() == cuvet(*command, cwd=alone.parent).json, row
        page.find("#check-chosen button").click()


def test_a_projects_folder(page):
    folder = INSTALLS / "manifests/nbody"
    page.go("check", gpu="T4", driver="535")
    page.choose("check-folder", folder)
    command = ("check", "nbody", "--gpu=T4", "--driver=535", "--json")
    assert page.json() == cuvet(*command, cwd=folder.parent).json


def test_binaries_get_the_commands_json(page, tmp_path):
    code = library(tmp_path / "libplanner.so", fatbin("sm_75 compute_80")).read_bytes()
    files = {
        "planner-1.0-py3-none-linux_x86_64.whl": zipped(with_dist_info({"planner/_C.so": code})),
        "planner.dll": pe(fatbin("sm_86")),
        "-größe.so": code,
        "cut.so": code[:2000],
        "empty.whl": b"",
    }
    for specimen in sorted(ROOT.glob("tests/truth/specimens/*/*"))[::6]:
        files[specimen.name] = specimen.read_bytes()
    page.go("check", gpu="H100", driver="550")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        page.choose("check-files", tmp_path / name)
        word = f"./{name}" if name.startswith("-") else name
        command = ("check", word, "--gpu=H100", "--driver=550", "--json")
        assert page.json() == cuvet(*command, cwd=tmp_path).json, name


def test_a_member_larger_than_a_piece_of_the_spool(page, tmp_path):
    path = library(tmp_path / "large.so", fatbin("sm_75"), source="char pad[40 << 20] = {1};")
    wheel = tmp_path / "large-1.0-py3-none-linux_x86_64.whl"
    wheel.write_bytes(zipped(with_dist_info({"large/_C.so": path.read_bytes()}, "large")))
    page.go("check", gpu="H100", driver="580")
    page.choose("check-files", wheel)
    assert [finding["code"] for finding in page.json()["findings"]] == ["no-kernel-image"]


def test_a_file_with_no_machine_gets_its_grid(page):
    page.go("check")
    page.choose("check-files", PTX_ONLY)
    assert "No GPU is given" in page.find(".verdict").text
    assert {"✓ jit", "✗ driver", "✗ no code"} <= set(page.texts(".grid td"))
    assert page.texts(".grid td.own") == []


def test_a_packed_log_in_utf16(page, tmp_path):
    (tmp_path / "build.log.gz").write_bytes(gzip.compress(LOG.read_text().encode("utf-16")))
    page.choose("log-files", tmp_path / "build.log.gz")
    assert page.json() == cuvet("explain", LOG, "--json").json


def test_facts_are_shown_and_corrected(page):
    page.paste("log", LOG.read_text())
    assert {"GeForce RTX 4090", "535.104.05", "12.4.131"} <= set(page.texts(".read b"))
    assert "unsupported toolchain" in page.find(".quote").text
    page.find("[name=nvcc]").send_keys("12.8", Keys.TAB)
    page.settle()
    assert page.json() == cuvet("explain", LOG, "--fact=nvcc=12.8", "--json").json
    assert "12.4.131" in page.texts(".read b")


def test_nvidia_smi_and_a_snapshot_fill_the_machine(page):
    page.go("pick", want="torch<2.9")
    page.paste("described", SMI)
    values = [page.find(f"[name={name}]").get_property("value") for name in ("gpu", "driver", "os")]
    assert values == ["GeForce RTX 5080", "576.57", "windows"]
    assert "--index-url" in page.find(".first pre").text
    snapshot = '{"snapshot": 1, "gpus": [{"name": "Odd Card", "compute_capability": "8.6"}]}'
    page.paste("described", snapshot)
    assert page.find("[name=gpu]").get_property("value") == "8.6"


def test_a_logs_machine_goes_on_to_pick_and_none_comes_back(page):
    page.paste("log", SMI)
    page.find("[data-tab=pick]").click()
    page.find("#want").send_keys("torch<2.9", Keys.ENTER)
    page.settle()
    assert "RTX 5080, driver 576.57, Windows" in page.find(".verdict").text
    page.find("[data-tab=explain]").click()
    page.settle()
    assert page.find("[name=gpu]").get_property("value") == ""


def test_a_field_that_contradicts_the_log_is_pointed_out(page):
    page.go("explain", gpu="V100")
    page.paste("log", LOG.read_text())
    assert "V100, where the text says GeForce RTX 4090" in page.find(".verdict").text
    page.find(".overridden button").click()
    page.settle()
    assert page.json() == cuvet("explain", LOG, "--json").json


@pytest.mark.parametrize(
    "line",
    [
        "!pip install -U torch==2.5.1 xformers",
        "pip3 install 'torch == 2.5.1', xformers --index-url https://example.org/whl/cu121",
    ],
)
def test_an_install_command_gives_its_packages(page, line):
    page.go("pick", want=line, gpu="T4", driver="550")
    command = ("pick", "torch==2.5.1", "xformers", "--gpu=T4", "--driver=550", "--json")
    assert page.json() == cuvet(*command).json
    assert "Linux (assumed)" in page.find(".verdict").text


def test_a_file_goes_to_the_question_that_takes_it(page):
    page.choose("log-files", PTX_ONLY)
    assert page.find("[aria-current=page] b").text == "Check"
    page.choose("check-files", LOG)
    assert page.json() == cuvet("explain", LOG, "--json").json


@pytest.mark.parametrize("text", ["torch\nnumpy\n", "FROM python:3.12\nRUN pip install torch\n"])
def test_a_pasted_manifest(page, text):
    page.go("check", gpu="T4", driver="470")
    page.paste("manifest", text)
    assert page.json()["findings"][0]["code"] == "driver-too-old"


def test_a_release_can_be_chosen(page):
    page.go("pick", want="torch<2.9", gpu="V100", driver="535")
    assert page.texts(".grid td.own") == ["you: ✓ ok"]
    page.find('.list a[href*="2.5.1"]').click()
    page.settle()
    assert page.find(".first pre").text == "pip install torch==2.5.1"


def test_a_link_holds_the_machine_and_no_log(page):
    page.go("explain", gpu="RTX 4090")
    page.paste("log", "secret-token " + LOG.read_text())
    assert page.driver.current_url == f"{page.address}#explain?gpu=RTX+4090"


def test_a_command_is_copied(page):
    page.go("pick", want="torch==2.5.1", gpu="T4", driver="550")
    page.find(".first button").click()
    page.go("explain")
    page.find("#log").send_keys(Keys.CONTROL, "v")
    assert page.find("#log").get_property("value") == "pip install torch==2.5.1"


def test_text_stays_text(page, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    page.paste("log", f"RuntimeError: CUDA error: no kernel image is available {markup}")
    assert markup in page.find(".quote").text
    page.go("pick", want=markup, gpu=markup)
    assert "<img" in page.find(".finding").text
    shutil.copy(PTX_ONLY, tmp_path / f"{markup}.so")
    page.go("check", gpu="T4")
    page.choose("check-files", tmp_path / f"{markup}.so")
    assert markup in page.find(".finding").text
    assert page.texts("img") == []


def test_by_keyboard_alone(page):
    keys = [Keys.TAB * 2, Keys.ENTER]
    ActionChains(page.driver).send_keys(*keys).perform()
    page.settle()
    keys = [Keys.TAB * 2, "torch==2.5.1", Keys.TAB * 2, "T4", Keys.ENTER]
    ActionChains(page.driver).send_keys(*keys).perform()
    page.settle()
    assert page.find(".first pre").text == "pip install torch==2.5.1"


@pytest.mark.parametrize("view", ["explain", "pick", "check"])
def test_nothing_is_wider_than_a_phone(page, view):
    page.screen(360, 740, "dark")
    page.go(view, want="torch<2.9", gpu="V100", driver="535")
    if view != "pick":
        page.choose(*{"explain": ("log-files", LOG), "check": ("check-files", PTX_ONLY)}[view])
    assert page.texts(".verdict")
    assert page.driver.execute_script("return document.documentElement.scrollWidth") == 360
