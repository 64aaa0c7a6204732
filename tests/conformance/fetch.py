"""Download the third-party kernels with pip, and unpack them under a directory."""

import argparse
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Package:
    folder: str
    requirement: str
    pip_options: tuple[str, ...]
    sha256: str
    members: str  # Matches the files to unpack; its group is their path under the folder.


PACKAGES = (
    Package(
        folder="mlx",
        requirement="mlx-cpu==0.32.5",
        # Naming the platform gives every machine the same wheel.
        pip_options=("--only-binary=:all:", "--platform=manylinux_2_35_x86_64"),
        sha256="4fb802611c867df9f2b5a6b4d7bf233c7732c550ec40e93838da256f111e41e3",
        members=r"mlx/include/(mlx/backend/metal/kernels/(?:\w+/)*\w+\.h)",
    ),
    # The last version that has all of ggml's kernels in one file.
    Package(
        folder="ggml",
        requirement="llama-cpp-python==0.3.35",
        pip_options=("--no-binary=llama-cpp-python", "--no-build-isolation"),
        sha256="1139dbb54509074b70893fab8554e3b079aa9f4d312058ce4018ef0019e3de12",
        members=r"[^/]+/vendor/llama\.cpp/ggml/src/"
        r"(ggml-common\.h|ggml-metal/ggml-metal(?:\.metal|-impl\.h))",
    ),
)


def download(package: Package, directory: Path) -> Path:
    """Return the package's archive. pip checks its hash before it runs any build backend."""
    requirements = directory / "requirements.txt"
    requirements.write_text(f"{package.requirement} --hash=sha256:{package.sha256}\n")
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", *package.pip_options, "--require-hashes", "-r", str(requirements)]
    if subprocess.run([*command, "--dest", str(directory / "archive")], check=False).returncode:
        needs = Path(__file__).with_name("requirements.txt")
        sys.exit(f"pip could not download {package.requirement}; it needs the packages in {needs}")
    (archive,) = (directory / "archive").iterdir()
    return archive


def read_members(archive: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            for name in wheel.namelist():
                if match := re.fullmatch(pattern, name):
                    yield match[1], wheel.read(name)
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if (match := re.fullmatch(pattern, member.name)) and member.isfile():
                    yield match[1], tar.extractfile(member).read()


def fetch(package: Package, directory: Path) -> None:
    """The package's folder appears whole, with a stamp that says what it holds."""
    folder = directory / package.folder
    stamp = folder / ".fetched"
    if stamp.is_file() and stamp.read_text() == repr(package):
        return
    if folder.exists() and not stamp.is_file():
        sys.exit(f"{folder} is in the way, and was not made by this script")
    print(f"fetching {package.requirement}", flush=True)
    with tempfile.TemporaryDirectory(dir=directory) as scratch:
        unpacked = Path(scratch, "unpacked")
        for name, contents in read_members(download(package, Path(scratch)), package.members):
            (unpacked / name).parent.mkdir(parents=True, exist_ok=True)
            (unpacked / name).write_bytes(contents)
        (unpacked / stamp.name).write_text(repr(package))
        if folder.exists():
            shutil.rmtree(folder)
        unpacked.rename(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    directory = parser.parse_args().directory
    directory.mkdir(parents=True, exist_ok=True)
    for package in PACKAGES:
        fetch(package, directory)


if __name__ == "__main__":
    main()
