"""The tree itself: its layers, its tables and its documents."""

import csv
import os
import re
import shlex
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, cuvet

SOURCES = sorted((ROOT / "src").rglob("*.[ch]"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def rows(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_every_table_and_column_that_the_code_names_exists():
    """A misspelt name aborts when it is reached; this finds those that no test reaches."""
    tables = {path.stem: rows(path) for path in (ROOT / "data").glob("*.tsv")}
    columns = {column for table in tables.values() for row in table[:1] for column in row}
    code = "".join(source.read_text() for source in SOURCES)
    first = r"(?:[^(),]|\((?:[^()]|\([^()]*\))*\))+"
    named = re.findall(
        rf'\b(?:row_(?:text|is|unconfirmed|version|int)|table_find)\({first},\s*"(\w+)"', code
    )
    assert len(named) > 100
    assert set(named) - columns == set()
    assert set(re.findall(rf'\bfacts_table\({first},\s*"([^"]+)"', code)) - set(tables) == set()


def test_every_fact_has_a_source_that_is_listed():
    listed = set(re.findall(r"^\| `([\w.-]+)` \|", (ROOT / "docs/sources.md").read_text(), re.M))
    for table in (ROOT / "data").glob("*.tsv"):
        for row in rows(table):
            assert None not in row and None not in row.values(), (table.name, row)
            assert set(row["source"].split(",")) <= listed, (table.name, row["source"])


def test_every_finding_code_is_explained_and_documented():
    known = {row["code"]: row["summary"] for row in rows(ROOT / "data/findings.tsv")}
    code = r'(?:X\(\w+, \w+,|->code =|CAUSE_\w+\] =)\s*"([a-z]+(?:-[a-z]+)+|mig)"'
    used = {found for source in SOURCES for found in re.findall(code, source.read_text())}
    assert len(used) > 25
    assert used - set(known) == set()
    documented = re.findall(
        r"^\| `([\w-]+)` \| (.*) \|$",
        (ROOT / "docs/findings.md").read_text().partition("## Finding codes")[2],
        re.M,
    )
    assert dict(documented) == known


def examples():
    for page in PAGES:
        for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
            for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, shown = example.replace("\\\n", "").partition("\n")
                yield pytest.param(command, shown, id=f"{page.name}: {command}")


@pytest.mark.parametrize(("command", "shown"), list(examples()))
def test_example(command, shown):
    program, *words = shlex.split(command, comments=True)
    assert program == "cuvet"
    run = cuvet(*words, cwd=ROOT)
    pattern = ".*".join(
        re.escape(part.strip("\n")) for part in re.split(r"^\s*\.\.\.$", shown, flags=re.M)
    )
    assert re.search(pattern, run.err + run.out, re.S), run.err + run.out


def test_the_architecture_quotes_real_code():
    blocks = re.findall(
        r"^```c\n(.*?)^```", (ROOT / "docs/architecture.md").read_text(), re.M | re.S
    )
    code = "".join(source.read_text() for source in SOURCES)
    assert blocks and [block for block in blocks if block not in code] == []


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    titles = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_pages_that_code_and_tables_name_exist():
    files = [*SOURCES, *(ROOT / "data").rglob("*.tsv"), *(ROOT / "scripts").rglob("*.py")]
    named = {
        page for file in files for page in re.findall(r"[Ss]ee (docs/[\w-]+\.md)", file.read_text())
    }
    assert named and [page for page in named if not (ROOT / page).exists()] == []


COMMANDS = list(dict.fromkeys(re.findall(r"^  ([a-z]+)  ", cuvet("--help").out, re.M)))


def test_every_command_is_under_a_task():
    assert set(COMMANDS) == {path.stem for path in (ROOT / "src/api/questions").glob("*.c")}
    titles = re.findall(r"^(\S.*)\n  [a-z]+  ", cuvet("--help").out, re.M)
    assert titles[:4] == [
        "It is broken",
        "What do I install?",
        "Will it build?",
        "Will my release run?",
    ]
    assert all(f".SH {title.upper()}\n" in cuvet("help", "man").out for title in titles)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    run = cuvet(command, "--help")
    assert run.code == 0
    assert re.search(r"Examples:\n  .*cuvet", run.out)
    assert f".SS cuvet {command}" in cuvet("help", "man").out


def test_bash_completes_commands_and_flags():
    script = (
        cuvet("help", "bash").out
        + 'COMP_CWORD=$(($# - 1)) COMP_WORDS=("$@"); _cuvet; echo "${COMPREPLY[@]}"'
    )
    for words, expected in (
        (["ins"], "inspect\n"),
        (["check", "--ver"], "--verify\n"),
        (["a.log", "--her"], "--here\n"),
    ):
        assert (
            subprocess.check_output(["bash", "-c", script, "-", "cuvet", *words], text=True)
            == expected
        )


@pytest.mark.parametrize(
    ("topic", "checker"),
    [("zsh", "zsh -n"), ("fish", "fish -n"), ("man", "mandoc -Tlint -Wwarning")],
)
def test_generated_files_are_well_formed(topic, checker):
    if not shutil.which(checker.split()[0]):
        pytest.skip(f"needs {checker.split()[0]}")
    done = subprocess.run(
        checker.split(),
        input=cuvet("help", topic).out.encode(),
        capture_output=True,
        env={**os.environ, "HOME": str(BUILD)},
    )
    assert (done.returncode, done.stdout) == (0, b"")
