"""Builds archives, container images and Windows binaries in memory."""

import gzip
import hashlib
import io
import json
import struct
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass


@dataclass
class Link:
    target: str
    kind: bytes = tarfile.SYMTYPE


FOLDER = Link("", tarfile.DIRTYPE)


def pairs(files):
    return files.items() if isinstance(files, dict) else files


def tar(files, style=tarfile.PAX_FORMAT):
    """`files` maps names to bytes or a Link; a list of pairs may repeat a name."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=style) as archive:
        for name, data in pairs(files):
            info = tarfile.TarInfo(name)
            if isinstance(data, Link):
                info.type, info.linkname, data = data.kind, data.target, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def header(name, size):
    info = tarfile.TarInfo(name)
    info.size = size
    return info.tobuf(tarfile.GNU_FORMAT)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in pairs(files):
            archive.writestr(name, data)
    return out.getvalue()


def with_dist_info(files, name="planner", site=""):
    record = "".join(f"{file},,\n" for file in files).encode()
    every = {**files, f"{name}-1.0.dist-info/RECORD": record}
    return {site + file: data for file, data in every.items()}


def deb(files):
    parts = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": gzip.compress(tar({"./control": b"Package: planner\n"})),
        "data.tar.gz": gzip.compress(tar({f"./{name}": data for name, data in files.items()})),
    }
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n".encode()
        + data
        + b"\n" * (len(data) % 2)
        for name, data in parts.items()
    )


def zstd(data):
    """A frame of raw blocks (RFC 8878), with a window of 128 kB."""
    blocks = [data[at : at + 65536] for at in range(0, len(data), 65536)] + [b""]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(
        (len(block) << 3 | (not block)).to_bytes(3, "little") + block for block in blocks
    )


def compress(data):
    """As compress(1) would with no use of its dictionary, whose growth still widens the codes."""
    bits = "".join(
        f"{byte:0{min(max(9, (at + 256).bit_length()), 16)}b}"[::-1] for at, byte in enumerate(data)
    )
    return b"\x1f\x9d\x90" + int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")


CONDA_INFO = {"info/index.json": b'{"name": "planner", "version": "1.0"}'}


def conda(files, info=CONDA_INFO):
    parts = {
        "metadata.json": b'{"conda_pkg_format_version": 2}',
        "pkg-planner-1.0-0.tar.zst": zstd(tar(files)),
        "info-planner-1.0-0.tar.zst": zstd(tar(info)),
    }
    return zipped(parts, zipfile.ZIP_STORED)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def config(env, cpu="amd64", layers=()):
    listed = {"rootfs": {"diff_ids": [f"sha256:{digest(layer)}" for layer in layers]}}
    value = {"architecture": cpu, "config": {"Env": list(env)}, **(listed if layers else {})}
    return json.dumps(value).encode()


def docker_files(*layers, env=()):
    """As `docker save` wrote them up to version 24."""
    blobs = [tar(layer) for layer in layers]
    names = [f"{digest(blob)}/layer.tar" for blob in blobs]
    text = config(env, layers=blobs)
    settings = f"{digest(text)}.json"
    manifest = [{"Config": settings, "RepoTags": ["planner:1"], "Layers": names}]
    files = dict(sorted(zip(names, blobs, strict=True)))
    return {**files, settings: text, "manifest.json": json.dumps(manifest).encode()}


class Layout:
    """An OCI image layout."""

    def __init__(self):
        self.blobs, self.manifests = {}, []

    def blob(self, data, kind):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.blobs[f"blobs/sha256/{digest(data)}"] = data
        kind = kind if "/" in kind else f"application/vnd.oci.image.{kind}"
        return {"mediaType": kind, "digest": f"sha256:{digest(data)}", "size": len(data)}

    def manifest(self, layers, env=(), cpu="amd64"):
        settings = self.blob(config(env, cpu), "config.v1+json")
        value = {"schemaVersion": 2, "config": settings, "layers": layers}
        return self.blob(value, "manifest.v1+json")

    def image(self, *layers, env=(), tag="latest", cpu="amd64"):
        blobs = [self.blob(gzip.compress(tar(one), mtime=0), "layer.v1.tar+gzip") for one in layers]
        annotations = {"org.opencontainers.image.ref.name": tag}
        self.manifests.append({**self.manifest(blobs, env, cpu), "annotations": annotations})
        return self

    @property
    def files(self):
        return {
            **dict(sorted(self.blobs.items())),
            "index.json": json.dumps({"schemaVersion": 2, "manifests": self.manifests}).encode(),
            "oci-layout": b'{"imageLayoutVersion": "1.0.0"}',
        }


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def save(path, data):
    return write(path.parent, {path.name: data}) / path.name


def squashed(folder, *options):
    """By mksquashfs."""
    path = folder.with_name(folder.name + ".made")
    quiet = ("-noappend", "-quiet", "-no-progress", "-processors", "1", "-mem", "64M")
    subprocess.run(["mksquashfs", folder, path, *quiet, *options], check=True, capture_output=True)
    return path.read_bytes()


def sif(root, cpu=b"02", system=1, others=()):
    """`others` are more objects, each a type, a role and its bytes."""
    objects = [(0x4001, 0, b"bootstrap: scratch\n"), (0x4004, 2, root), *others]
    table, body, start = b"", b"", 8192
    for number, (kind, role, data) in enumerate(objects, 1):
        place = struct.pack(
            "<I?III3Q32x128x", kind, 1, number, 0, 0, start + len(body), len(data), 0
        )
        table += place + struct.pack("<II3s", system, role, cpu).ljust(384, b"\0")
        body += data
    head = b"#!/usr/bin/env run-singularity\n".ljust(32, b"\0") + b"SIF_MAGIC\x0001\0" + cpu + b"\0"
    head += struct.pack("<32x6Q", 1, len(objects) + 1, 4096, len(table) + 585, start, len(body))
    return (head.ljust(4096, b"\0") + table).ljust(start, b"\0") + body


def pe(code=b"", imports=(), delayed=(), section=b".nv_fatb", dll=True):
    """A 64-bit PE file whose first section holds its import tables."""
    names_at, names, tables = 0x200, b"", []
    for group, layout in ((imports, "<12xI4x"), (delayed, "<4xI24x")):
        table = b""
        for name in group:
            table += struct.pack(layout, 0x1000 + names_at + len(names))
            names += name.encode() + b"\0"
        tables.append(table.ljust(0x100, b"\0"))
    directories = [(0, 0)] * 16
    directories[1], directories[13] = (0x1000, 0x100), (0x1100, 0x100)
    optional = struct.pack("<H22xQ76xI", 0x20B, 0x180000000, 16)
    optional += b"".join(struct.pack("<II", *entry) for entry in directories)
    sections = [(b".rdata", b"".join(tables) + names)] + [(section, code)] * bool(code)
    flags = 0x2022 if dll else 0x22
    head = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40) + b"PE\0\0"
    head += struct.pack("<HH12xHH", 0x8664, len(sections), len(optional), flags) + optional
    body = b""
    for number, (name, data) in enumerate(sections, 1):
        stored = data + b"\0" * (-len(data) % 512)
        place = (len(data), number * 0x1000, len(stored), 0x400 + len(body))
        head += struct.pack("<8s4I12xI", name, *place, 0x40000040)
        body += stored
    return head.ljust(0x400, b"\0") + body
