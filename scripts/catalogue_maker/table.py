"""Makes the files of data/catalogue/ from the cache, and from what they already hold."""

from collections import defaultdict
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from .cache import Cache
from .entry import Entry, Fields, merge_versions, read_entries, write_entries
from .reduce import reduce
from .torch_fits import TorchSymbols
from .wanted import Build, Package, builds_of

HEADER = "# Made by scripts/catalogue; see docs/data.md.\n"
PLATFORM_TAGS = {"linux-x86_64": "linux_x86_64", "linux-aarch64": "linux_aarch64"}
PLATFORM_TAGS |= {"windows-x86_64": "win_amd64", "any": "any", "source": "source"}
CONTENTS = ("extras", "imports", "torch_tried")


def platform_tag(build: Build) -> str:
    tag, glibc = PLATFORM_TAGS[build.platform], build.wheel.glibc
    return tag.replace("linux", f"manylinux_2_{glibc}") if glibc else tag


def valid_specifiers(text: str) -> str:
    """As pip does, it ignores a Requires-Python that is malformed."""
    try:
        return str(SpecifierSet(text))
    except InvalidSpecifier:
        return ""


def index_fields(build: Build, has_source: bool) -> Fields:
    """What the index says, which may change after a wheel was read."""
    tags = {f"{tag.interpreter}-{tag.abi}" for file in build.files for tag in file.tags}
    link = build.wheel.link
    fields = {
        "platform": platform_tag(build),
        "python": " ".join(sorted(tags, key=lambda tag: (len(tag.split("-")[0]), tag))),
        "requires_python": valid_specifiers(link.requires_python),
    }
    flags = {"yanked": link.yanked, "has_source": has_source}
    return {name: value for name, value in fields.items() if value} | {
        name: "" for name, value in flags.items() if value
    }


class Table:
    def __init__(self, folder: Path, cache: Cache, packages: list[Package]) -> None:
        self.folder, self.cache = folder, cache
        self.packages = {package.name: package for package in packages}
        self.torch: dict[str, TorchSymbols] = defaultdict(TorchSymbols)
        self.before = {
            path.stem: [e for e in read_entries(path.read_text().splitlines()) if e.on_pypi]
            for path in folder.glob("*.tsv")
        }
        self.written = {
            (entry.name, entry.version, entry.fields["platform"]): entry
            for entries in self.before.values()
            for entry in entries
            if entry.measured
        }

    def earlier(self, build: Build) -> Entry | None:
        return self.written.get((build.name, str(build.version), platform_tag(build)))

    def requirements(self, build: Build) -> list[str] | None:
        """None if its wheel has yet to be read."""
        if self.cache.has(build.wheel):
            return self.cache.requirements(build.wheel)
        earlier = self.earlier(build)
        return earlier.requirements if earlier else None

    def measured(self, build: Build) -> Entry | None:
        if not self.cache.has(build.wheel):
            return self.earlier(build)
        entry = self.cache.entry(build.wheel)
        if build.name != "torch":
            self.torch[build.platform].mark(entry)
        elif any(module.defines for module in entry.modules):
            self.torch[build.platform].add(entry)
        reduce(entry, self.packages)
        for module in entry.modules:
            module.defines = module.imports = set()
        return entry

    def entries(self, package: Package) -> list[Entry]:
        """Torch's must be asked for first, as its extensions are compared with it."""
        if not self.cache.links(package.name).exists():
            return self.before.get(package.name, [])
        builds = builds_of(package.name, self.cache.files(package.name))
        sources = {build.version for build in builds if build.platform == "source"}
        entries, unread = [], []
        for build in builds:
            fields = index_fields(build, build.version in sources)
            entry = self.measured(build)
            if entry:
                entry.name, entry.version = package.name, str(build.version)
                entry.fields = fields | {k: v for k, v in entry.fields.items() if k in CONTENTS}
                entries.append(entry)
            elif not build.version.is_prerelease:
                unread.append(Entry(package.name, str(build.version), fields | {"listed": ""}))
        return entries + merge_versions(unread)

    def write(self, name: str, entries: list[Entry]) -> None:
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{name}.tsv").write_text(HEADER + write_entries(entries))
