#!/usr/bin/env python3
"""Packs a built program as a wheel, an npm tarball and an archive, with their checksums.

`make dist` and the release workflow call it. The platform is read from the program itself, so no
package can promise more than its program does.
"""

import argparse
import gzip
import hashlib
import io
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = re.compile(
    r"agent_tck-[^-]+-py3-none-[^-]+\.whl"
    r"|agent-tck-(linux|darwin|win32)-(x64|arm64)(-\d.*\.tgz|\.tar\.gz)"
)
SUMS = "SHA256SUMS"
ELF_MACHINES = {62: ("x64", "x86_64"), 183: ("arm64", "aarch64")}
ELF_INTERPRETER = 3
# With the oldest macOS that Rust builds for.
MACH_O_MACHINES = {0x1000007: ("x64", "10_12_x86_64"), 0x100000C: ("arm64", "11_0_arm64")}
PE_MACHINES = {0x8664: ("x64", "amd64"), 0xAA64: ("arm64", "arm64")}


class Platform(NamedTuple):
    system: str
    """As npm names it, like `cpu`."""
    cpu: str
    wheel_tag: str

    @property
    def package(self) -> str:
        return f"agent-tck-{self.system}-{self.cpu}"

    @property
    def program(self) -> str:
        return "agent-tck.exe" if self.system == "win32" else "agent-tck"


def platform_of(program: bytes) -> Platform:
    def number(form: str, offset: int) -> int:
        return int(struct.unpack_from(f"<{form}", program, offset)[0])

    if program.startswith(b"\x7fELF\x02\x01"):
        cpu, machine = ELF_MACHINES[number("H", 18)]
        table, size, count = number("Q", 32), number("H", 54), number("H", 56)
        if any(number("I", table + size * n) == ELF_INTERPRETER for n in range(count)):
            # It needs the C library of the machine that built it.
            return Platform("linux", cpu, f"linux_{machine}")
        kinds = ["manylinux_2_17", "manylinux2014", "musllinux_1_1"]
        return Platform("linux", cpu, ".".join(f"{kind}_{machine}" for kind in kinds))
    if program.startswith(b"\xcf\xfa\xed\xfe"):
        cpu, tag = MACH_O_MACHINES[number("I", 4)]
        return Platform("darwin", cpu, f"macosx_{tag}")
    if program.startswith(b"MZ"):
        cpu, tag = PE_MACHINES[number("H", number("I", 60) + 4)]
        return Platform("win32", cpu, f"win_{tag}")
    raise KeyError


def cargo_field(name: str) -> str:
    found = re.search(rf'^{name} = "(.*)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)
    assert found
    return found[1]


def wheel(program: Path, platform: Platform, folder: Path) -> None:
    named = folder / platform.program
    shutil.copyfile(program, named)
    named.chmod(0o755)
    build = ["wheel", "--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir"]
    env = {**os.environ, "WHEEL_PROGRAM": str(named), "WHEEL_PLATFORM": platform.wheel_tag}
    subprocess.run([sys.executable, "-m", "pip", *build, folder, ROOT], env=env, check=True)


def tarball(path: Path, folder: str, files: dict[str, bytes], level: int) -> None:
    """With no times or owners, so that the same files give the same bytes."""
    with (
        gzip.GzipFile(path, "wb", level, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(content)
            entry.mode = 0o755 if name.startswith("agent-tck") else 0o644
            archive.addfile(entry, io.BytesIO(content))


def npm_manifest(platform: Platform) -> bytes:
    """The program is the package's command itself, so nothing runs or is fetched at install."""
    manifest = {
        "name": platform.package,
        **{name: cargo_field(name) for name in ("version", "description", "license")},
        "os": [platform.system],
        "cpu": [platform.cpu],
        "bin": {"agent-tck": platform.program},
        "preferUnplugged": True,
    }
    return json.dumps(manifest, indent=2).encode() + b"\n"


def checksums(folder: Path) -> dict[str, bytes]:
    """Each package in the folder, with its line of SHA256SUMS."""
    return {
        path.name: f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n".encode()
        for path in sorted(folder.iterdir())
        if PACKAGE.fullmatch(path.name) and path.is_file()
    }


def pack(path: Path, folder: Path, level: int) -> None:
    try:
        program = path.read_bytes()
        platform = platform_of(program)
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")
    except (KeyError, struct.error):
        sys.exit(f"{path} is not a program for Linux, macOS or Windows on x86-64 or Arm")
    files = {name: (ROOT / name).read_bytes() for name in ("LICENSE", "README.md")}
    files[platform.program] = program
    wheel(path, platform, folder)
    npm = folder / f"{platform.package}-{cargo_field('version')}.tgz"
    tarball(npm, "package", {"package.json": npm_manifest(platform), **files}, level)
    tarball(folder / f"{platform.package}.tar.gz", platform.package, files, level)
    print(f"The program has {len(program) / 1e6:.1f} MB.")


def publish(folder: Path, out: Path) -> None:
    """Moves the packages to `out`, and removes an earlier run's, which `dist/*.whl` would match."""
    listed = (out / SUMS).read_bytes() if (out / SUMS).is_file() else b""
    earlier = {name for name, line in checksums(out).items() if line in listed}
    made = checksums(folder)
    (folder / SUMS).write_bytes(b"".join(made.values()))
    for name in [*made, SUMS]:
        print((folder / name).replace(out / name))
    for name in earlier - made.keys():
        (out / name).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path, help="one for each platform")
    parser.add_argument("--out", type=Path, default=Path("dist"))
    parser.add_argument("--quick", action="store_true", help="do not compress the tarballs")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    # Nothing in `out` changes until every program is packed.
    with tempfile.TemporaryDirectory(dir=out) as temporary:
        for program in arguments.programs:
            pack(program, Path(temporary), 0 if arguments.quick else 9)
        publish(Path(temporary), out)


if __name__ == "__main__":
    main()
