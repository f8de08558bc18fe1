"""An entry of the catalogue, and its rows. docs/data.md gives the format."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

Fields = dict[str, str]  # "" for a field with no value
SHORTEST_NAMED = 14  # a shorter value would hardly shrink


@dataclass
class Units:
    count: int
    role: str
    images: str
    fields: Fields = field(default_factory=dict)


@dataclass
class Module:
    path: str
    fields: Fields = field(default_factory=dict)
    units: list[Units] = field(default_factory=list)
    # These come from `cuvet inspect --symbols`, and are not written.
    imports: set[str] = field(default_factory=set)
    defines: set[str] = field(default_factory=set)

    @property
    def filename(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def needs(self) -> list[str]:
        return self.fields.get("needs", "").split()


@dataclass
class Entry:
    name: str
    version: str  # or several, with spaces between
    fields: Fields = field(default_factory=dict)
    requirements: list[str] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)

    @property
    def measured(self) -> bool:
        return not {"listed", "documented"} & self.fields.keys()

    @property
    def on_pypi(self) -> bool:
        return not {"index", "url", "channel"} & self.fields.keys()


def merge_versions(entries: Iterable[Entry]) -> list[Entry]:
    """Entries that differ only in their version become one."""
    merged: dict[str, Entry] = {}
    for entry in entries:
        first = merged.setdefault(repr(replace(entry, version="")), entry)
        if first is not entry:
            first.version += f" {entry.version}"
    return list(merged.values())


def read_entries(lines: Iterable[str]) -> list[Entry]:
    values: dict[str, str] = {}
    entries: list[Entry] = []

    def expand(text: str) -> str:
        return values.get(text, text)

    def fields(cells: list[str]) -> Fields:
        return {name: expand(value) for name, _, value in (cell.partition("=") for cell in cells)}

    for line in lines:
        kind, *cells = line.rstrip("\n").split("\t")
        if kind in ("imports", "defines"):
            getattr(entries[-1].modules[-1], kind).add(cells[0])
        elif kind == "let":
            values[cells[0]] = "\t".join(cells[1:])
        elif kind == "build":
            entries.append(Entry(cells[0], cells[1], fields(cells[2:])))
        elif kind == "requires":
            entries[-1].requirements += expand("\t".join(cells)).split("\t")
        elif kind == "module":
            entries[-1].modules.append(Module(expand(cells[0]), fields(cells[1:])))
        elif kind == "units":
            units = Units(int(cells[0]), cells[1], expand(cells[2]), fields(cells[3:]))
            entries[-1].modules[-1].units.append(units)
    return entries


Cell = tuple[str, str]  # what is written as it is, and then a value that may get a name


def cells_of(fields: Fields) -> list[Cell]:
    return [(f"{name}=" if value else name, value) for name, value in fields.items()]


def rows_of(entry: Entry) -> list[list[Cell]]:
    rows = [[(f"build\t{entry.name}\t{entry.version}", ""), *cells_of(entry.fields)]]
    rows += [[("requires\t", requirement)] for requirement in entry.requirements]
    for module in entry.modules:
        rows.append([("module\t", module.path), *cells_of(module.fields)])
        for units in module.units:
            first = (f"units\t{units.count}\t{units.role}\t", units.images)
            rows.append([first, *cells_of(units.fields)])
    return rows


def write_entries(entries: list[Entry]) -> str:
    """A value that recurs is named by its hash, so that a new release changes no other's rows."""
    rows = [row for entry in entries for row in rows_of(entry)]
    uses = Counter(value for row in rows for _, value in row if len(value) >= SHORTEST_NAMED)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for value in sorted(value for value, count in uses.items() if count > 1):
        digest = hashlib.sha256(value.encode()).hexdigest()
        names[value] = next(n for n in (f"${digest[:i]}" for i in range(3, 65)) if n not in taken)
        taken.add(names[value])
    lines = [f"let\t{name}\t{value}" for value, name in names.items()]
    lines += ["\t".join(text + names.get(value, value) for text, value in row) for row in rows]
    return "".join(f"{line}\n" for line in lines)
