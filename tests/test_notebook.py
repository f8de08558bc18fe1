"""Reports as HTML, and `%load_ext cuvet` in a real IPython."""

import json
import os
import re
import shutil
import sys
from html.parser import HTMLParser

import IPython
import pytest
from builders import Venv
from harness import ROOT, T4
from test_library import PLAIN, run

pytestmark = pytest.mark.skipif(not PLAIN, reason="needs a native build with no sanitizer")
NO_IMAGE = "CUDA error: no kernel image is available for execution on the device"
MARKUP = '<img src=x onerror="alert(1)"> & <b>$x$.so'


class Fragment(HTMLParser):
    """Fails on anything but well-nested, inert elements."""

    def __init__(self, html):
        super().__init__()
        self.open, self.text, self.commands, self.cells = [], "", [], []
        self.feed(html)
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        assert tag in {"div", "pre", "span", "table", "thead", "tbody", "tr", "th", "td"}
        assert set(dict(attributes)) <= {"class", "style", "scope"}
        style = dict(attributes).get("style", "")
        # Text has the page's colour, and what lies behind it lets the page's show through.
        assert set(re.findall(r"\bcolor:([^;]*)", style)) <= {"inherit"}
        for behind in re.findall(r"background:([^;]*)", style):
            assert behind == "none" or float(re.fullmatch(r"rgba\(.*,(.*)\)", behind)[1]) < 0.4
        self.open.append((tag, style))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, text):
        self.text += text
        if self.open and "user-select:all" in self.open[-1][1]:
            self.commands.append(text)
        if self.open and self.open[-1][0] == "td":
            self.cells.append(text)


def shown(python, call, *words):
    code = f"import json; r = {call}; print(json.dumps([str(r), r._repr_html_(), r.to_dict()]))"
    text, html, answer = json.loads(python(code, *map(str, words)))
    return text, Fragment(html), answer


@pytest.mark.parametrize(
    "call",
    [
        "cuvet.check(sys.argv[1], gpu='RTX 4090', driver=525)",
        "cuvet.ask('check', sys.argv[1], gpu='RTX 4090', driver=525, format='junit')",
        "cuvet.ask('check', sys.argv[1], gpu='RTX 4090', driver=[525, 580])",
        "cuvet.ask('inspect', sys.argv[1])",
        "cuvet.pick('torch', gpu='T4', driver=550)",
        "cuvet.doctor()",
        "cuvet.has('bf16', gpu='T4', driver=550)",
        "cuvet.explain('error 222 at ' + sys.argv[1] + ': CUDA error: out of memory')",
        "cuvet.build(cuda='12.8', host='gcc-14', glibc='2.41')",
        "cuvet.fleet(sys.argv[2], sys.argv[1])",
        "__import__('copy').deepcopy(cuvet.flags(gpu='T4', cuda='12.4'))",
    ],
)
def test_html_says_what_the_text_does(python, tmp_path, call):
    file = shutil.copy(ROOT / "samples/ptx-only.so", tmp_path / MARKUP)
    text, fragment, _ = shown(python, call, file, ROOT / "docs/examples/nodes.jsonl")
    assert text and fragment.text.split() == text.split()


def test_a_plan_is_one_block_to_select(python):
    _, fragment, answer = shown(python, "cuvet.pick('torch', gpu='T4', driver=550, pypi_only=True)")
    assert fragment.commands == [answer["plans"][0]["steps"][0]["command"]]


def test_a_gate_is_a_table(python, tmp_path):
    file = shutil.copy(ROOT / "samples/sm_89.so", tmp_path / MARKUP)
    _, fragment, _ = shown(python, "cuvet.gate(sys.argv[1], gpu=['T4', 'L4'], driver=550)", file)
    assert [cell.split()[0] for cell in fragment.cells] == ["fail", "native"]
    assert MARKUP in fragment.text


def test_importing_loads_nothing_for_notebooks(python):
    loaded = python("print(*sys.modules)").split()
    assert not {"cuvet._notebook", "cuvet._traceback", "json", "re", "subprocess"} & set(loaded)


SHELL = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
shell, cells = InteractiveShell.instance(), []
for cell in sys.argv[1:]:
    with capture_output() as seen:
        shell.run_cell(cell)
    cells.append({"printed": seen.stdout + seen.stderr, "shown": [o.data for o in seen.outputs]})
print(json.dumps(cells))
"""


@pytest.fixture
def venv(tmp_path):
    """The kernel's own, which no variable names."""
    venv = Venv(tmp_path / "kernel")
    (venv.root / "bin").mkdir()
    (venv.root / "bin/python").symlink_to(os.path.realpath(sys.executable))
    (venv.root / "pyvenv.cfg").write_text(
        f"home = {os.path.dirname(os.path.realpath(sys.executable))}\n"
    )
    return venv


@pytest.fixture
def cells(python, machine, venv, tmp_path):
    """Runs cells after `%load_ext cuvet`, and gives what each printed and showed."""
    machine.healthy([T4], version="550.54.14", cuda=12040)
    path = f"{tmp_path / 'site'}:{os.path.dirname(IPython.__path__[0])}"
    env = {**machine.env, "PYTHONPATH": path, "IPYTHONDIR": tmp_path / "ipython"}

    def run_cells(*cells):
        output = run(venv.root / "bin/python", "-c", SHELL, "%load_ext cuvet", *cells, **env)
        loading, *rest = json.loads(output)
        assert loading == {"printed": "", "shown": []}
        return rest

    return run_cells


def test_an_error_is_explained_with_the_kernels_machine_and_packages(cells, venv):
    venv.torch(targets="sm_80 sm_90")
    failed, mapped = cells(
        f"raise RuntimeError({NO_IMAGE!r})", "print(open('/proc/self/maps').read())"
    )
    (shown,) = failed["shown"]
    assert "RuntimeError" in failed["printed"]
    assert re.match(
        r"Tesla T4 .*550\.54\.14.*error\[no-kernel-image\]: torch 2\.5\.1",
        shown["text/plain"],
        re.S,
    )
    assert Fragment(shown["text/html"]).text.split() == shown["text/plain"].split()
    assert "libcuvet" in mapped["printed"] and not re.search("libcuda|libnvidia", mapped["printed"])


def test_which_errors_are_explained(cells):
    cuda = f"RuntimeError({NO_IMAGE!r})"
    caught = f"try: raise {cuda}\nexcept RuntimeError as error: raise ValueError('no model')"
    failed = f"subprocess.CalledProcessError(1, 'x', stderr={NO_IMAGE.encode()!r})"
    explained = {
        caught: True,
        caught + " from error": True,
        caught + " from None": False,
        f"a, b = {cuda}, KeyError()\na.__cause__, b.__cause__ = b, a\nraise b": True,
        f"import subprocess; raise {failed}": True,
        "raise RuntimeError('CUDA out of memory. Tried to allocate 2.00 GiB')": True,
        "raise RuntimeError('operator torchvision::nms does not exist')": True,
        "raise ImportError('libcudnn.so.9: cannot open shared object file')": True,
        "raise ImportError('libGL.so.1: cannot open shared object file')": False,
        "raise ModuleNotFoundError(\"No module named 'torch'\")": False,
        "raise AttributeError(\"module 'torch' has no attribute 'foo'\")": False,
        "raise RuntimeError('mat1 and mat2 shapes cannot be multiplied (1x2 and 3x4)')": False,
        'raise TypeError("can\'t convert cuda:0 device type tensor to numpy")': False,
        f"1 / 0  # {NO_IMAGE}": False,
        f"compile('{NO_IMAGE}', 'a.py', 'exec')": False,
        NO_IMAGE: False,
        "raise KeyError(222)": False,
        "raise KeyboardInterrupt": False,
        f"print({NO_IMAGE!r})": False,
    }
    if sys.version_info >= (3, 11):
        explained[f"raise ExceptionGroup('tasks', [KeyError(), {cuda}])"] = True
    assert dict(zip(explained, (bool(cell["shown"]) for cell in cells(*explained)))) == explained


def test_reloading_and_unloading(cells):
    failing = f"raise RuntimeError({NO_IMAGE!r})"
    ran = cells("%reload_ext cuvet", failing, "%unload_ext cuvet", failing)
    assert [len(cell["shown"]) for cell in ran] == [0, 1, 0, 0]


def test_its_own_failures_add_no_traceback(cells):
    failing = f"raise RuntimeError({NO_IMAGE!r})"
    _, alone, _, broken = cells(
        "import sys; sys.executable = '/nonexistent'",
        failing,
        "import cuvet._notebook; cuvet._notebook.explain = None",
        failing,
    )
    assert "error[no-kernel-image]" in alone["shown"][0]["text/plain"]
    assert broken["shown"] == [] and "TypeError" not in broken["printed"]
