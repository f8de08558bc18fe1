"""The forms that an ELF file or a static archive can take around the same GPU code."""

import struct

import pytest
from builders import container, entry, fatbin, library, ptx_text
from harness import cuvet

EM_386, EM_PPC64, EM_X86_64 = 3, 21, 62
SHN_XINDEX = 0xFFFF


def elf_object(bits=64, extended=False, order="<", machine=EM_X86_64):
    """With `extended`, the section count and the index of the names are in the first section."""
    word = "Q" if bits == 64 else "I"
    header = struct.Struct(f"{order}4sBBB9xHHI3{word}I6H")
    section = struct.Struct(f"{order}II4{word}II2{word}")
    code, names = fatbin("sm_90"), b"\0.nv_fatbin\0.shstrtab\0"
    sections = [
        (0, 0, 0, 0, 0, 3 * extended, 2 * extended, 0, 0, 0),
        (1, 1, 2, 0, 64, len(code), 0, 0, 8, 0),
        (12, 3, 0, 0, 64 + len(code), len(names), 0, 0, 1, 0),
    ]
    start = header.pack(
        *(b"\x7fELF", bits // 32, 1 if order == "<" else 2, 1),
        *(1, machine, 1, 0, 0, 64 + len(code) + len(names), 0, header.size, 0, 0, section.size),
        *((0, SHN_XINDEX) if extended else (3, 2)),
    )
    return start.ljust(64, b"\0") + code + names + b"".join(section.pack(*s) for s in sections)


def member(name, body):
    header = f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(body):<10}`\n"
    return header.encode() + body + b"\n" * (len(body) % 2)


def archive(dialect, name, body):
    start = b"!<arch>\n" + member("/", b"\0" * 4) + member("odd.txt/", b"odd")
    if dialect == "bsd":
        return start + member(f"#1/{len(name) + 2}", name.encode() + b"\0\0" + body)
    if dialect == "gnu":
        return start + member("//", f"other.o/\n{name}/\n".encode()) + member("/9", body)
    return start + member(f"{name}/", body)


def checked(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    run = cuvet("check", "--json", tmp_path / "file", "--gpu=H100", "--driver=580")
    return run.json["files"][0]


@pytest.mark.parametrize("extended", [False, True])
@pytest.mark.parametrize(
    ("bits", "machine", "cpu"), [(32, EM_386, "i386"), (64, EM_X86_64, "x86_64")]
)
def test_both_classes_and_both_ways_to_count_sections(tmp_path, bits, machine, cpu, extended):
    file = checked(tmp_path, elf_object(bits, extended, machine=machine))
    assert (file["cpu"], file["results"][0]["outcome"]) == (cpu, "native")


def test_a_big_endian_file_is_an_object_with_no_gpu_code(tmp_path):
    file = checked(tmp_path, elf_object(order=">", machine=EM_PPC64))
    assert ("error" in file, file["format"], file["targets"]) == (False, "object", [])


NAMES = [("short", "k.o"), ("gnu", "a-name-of-over-16-bytes.o"), ("bsd", "a name with spaces.o")]


@pytest.mark.parametrize(("dialect", "name"), NAMES)
def test_members_are_read_and_named(tmp_path, dialect, name):
    good = elf_object()
    assert checked(tmp_path, archive(dialect, name, good))["results"][0]["outcome"] == "native"
    for bad in (good[:-1], good[:4] + b"\7" + good[5:]):
        assert checked(tmp_path, archive(dialect, name, bad))["error"].endswith(f"member {name}")


@pytest.mark.parametrize("name", ["/0", "/9x", "#1/99999", "#1/x"])
def test_a_name_that_is_not_there_is_an_error(tmp_path, name):
    file = checked(tmp_path, b"!<arch>\n" + member(name, elf_object()))
    assert file["error"] == "it is cut off, or a member's header is damaged"


@pytest.mark.parametrize("shift", [-200, -72, -3, -1, 0, 1])
def test_a_large_data_section_is_searched_alike_on_threads(tmp_path, shift):
    """Two threads' parts meet in the middle, where a fatbin holds another as its payload."""
    half, plain = 8 << 20, fatbin("sm_90")
    nested = container(entry(8, 75, bytes(256) + fatbin("sm_80")))
    data = bytearray(2 * half)
    for at, unit in ((0, plain), (half + shift, nested), (len(data) - len(plain), plain)):
        data[at : at + len(unit)] = unit
    (tmp_path / "data").write_bytes(data)
    source = f'asm(".section .blob,\\"a\\"\\n.incbin \\"{tmp_path}/data\\"\\n.text");'
    file = library(tmp_path / "liblarge.so", source=source)
    one, several = (
        cuvet("inspect", "--json", file, env={"CUVET_THREADS": threads}).json for threads in "14"
    )
    assert several == one
    counts = {target["target"]: target["count"] for target in several["files"][0]["targets"]}
    assert counts == {"sm_90": 2, "lto_75": 1}


@pytest.mark.parametrize(("gpu", "outcome"), [("H100", "native"), ("B200", "fail")])
def test_embedded_ptx_is_read_where_it_decides(tmp_path, gpu, outcome):
    """Only its text shows that it is too new, and the library is too large to be read unasked."""
    ptx = container(entry(1, 75, ptx_text(75, "9.4"), version=(8, 0)))
    large = container(entry(8, 75, bytes(8), flags=0x2000, size=3 << 20))
    units = [fatbin(f"sm_{cc}") for cc in (75, 80, 86, 89, 90, 120)]
    file = library(tmp_path / "libpicks.so", *units, ptx, ptx, large, section=".blob")
    run = cuvet("check", "--json", file, "--gpu", gpu, "--driver", "580")
    assert run.json["files"][0]["results"][0]["outcome"] == outcome
