"""Makes an installed tree that was built with conda-forge's packages need nothing but glibc.

usage: bundle_runtime.py PREFIX

It runs on the Python of those packages, and copies what it needs of them to lib/assay/runtime/.
"""
import json
import py_compile
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Iterator

CONDA = Path(sys.prefix)
LIBRARIES = CONDA / "lib"
NEWEST_GLIBC = (2, 28)
GLIBC = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|resolv|rt|util))\.so\.\d+")
# Packages whose code or data is in the program without a file of its own.
COMPILED_IN = {"cli11", "fast_float", "fmt", "jsonschema-specifications", "libboost-headers",
               "libhwy", "rapidjson", "tomlplusplus", "xxhash"}
# Large parts of Python that no filter may import, and those that would bring further libraries.
UNUSED_MODULES = re.compile(r"""
    _?(asyncio|ctypes|curses|dbm|multiprocessing|sqlite3|ssl|test|tkinter|uuid|sysconfig|xx).*
    | _pyrepl | config-.* | email | ensurepip | idlelib | pydoc.* | pyexpat.* | _elementtree.*
    | readline.* | site-packages | turtle.* | unittest | venv | xml.*""", re.VERBOSE)
LICENCES_PAGE = """# Licences

These are conda-forge's builds, whose recipes name their sources. A folder here has the licence of
each but SQLite, which is in the public domain. `libidn2/COPYING` is the text of the GPL, version 3.
The other files are the licences of DuckDB and of the word lists.

| Package | Version | Licence |
|---|---|---|
"""


def tool(name: str, *arguments: str | Path) -> str:
    return subprocess.check_output([CONDA / "bin" / name, *arguments], text=True)


def python_files() -> Iterator[Path]:
    standard = Path(sysconfig.get_path("stdlib"))
    for path in [*standard.rglob("*.py"), *standard.glob("lib-dynload/*.so")]:
        module = path.name if path.suffix == ".so" else path.relative_to(standard).parts[0]
        if not UNUSED_MODULES.fullmatch(module):
            yield path
    yield from (path for path in (Path(sysconfig.get_path("purelib")) / "yaml").iterdir()
                if path.is_file())


def copy_library(source: Path, target: Path) -> None:
    """OpenSSL and others read settings and modules from where they were installed. On another
    machine anyone might own that folder, so it becomes /etc/assay, padded to the same length."""
    installed = bytes(CONDA)
    target.write_bytes(source.read_bytes().replace(
        installed, b"/etc/assay".ljust(len(installed), b"/")))


def copy_python(runtime: Path) -> set[Path]:
    sources = set(python_files())
    for source in sources:
        name = source.relative_to(LIBRARIES)
        (runtime / name).parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".so":
            copy_library(source, runtime / name)
        else:
            # Without its source, bytecode stays valid when an archive changes the files' times.
            py_compile.compile(str(source), f"{runtime / name}c", str(name), doraise=True)
    return sources


def copy_libraries(binaries: list[Path], runtime: Path) -> set[Path]:
    """Copies what `binaries` need, directly or not, and adds the copies to that list."""
    sources = set()
    for binary in binaries:
        for name in tool("patchelf", "--print-needed", binary).split():
            if not GLIBC.fullmatch(name) and not (runtime / name).exists():
                copy_library(LIBRARIES / name, runtime / name)
                sources.add((LIBRARIES / name).resolve())
                binaries.append(runtime / name)
    return sources


def require_old_glibc(binary: Path) -> None:
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", tool("readelf", "-V", binary)
                          .partition("Version needs section")[2])
    for major, minor in versions:
        if (int(major), int(minor)) > NEWEST_GLIBC:
            sys.exit(f"{binary} needs glibc {major}.{minor}; pin an older build of its package")


def copy_licences(sources: set[Path], folder: Path) -> None:
    rows = []
    for record in sorted(CONDA.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        name, files, licence = package["name"], package["files"], package["license"]
        if name not in COMPILED_IN and not any(CONDA / file in sources for file in files):
            continue
        texts = Path(package["extracted_package_dir"]) / "info/licenses"
        installed_texts = [CONDA / file for file in files if file.startswith("share/licenses/")]
        if texts.is_dir():
            shutil.copytree(texts, folder / name, dirs_exist_ok=True)
        elif installed_texts:
            (folder / name).mkdir(exist_ok=True)
            for text in installed_texts:
                shutil.copy(text, folder / name)
        elif licence != "blessing":
            sys.exit(f"{texts} is missing; remove {CONDA} and build again")
        rows.append(f"| {name} | {package['version']} | {licence} |\n")
    (folder / "README.md").write_text(LICENCES_PAGE + "".join(rows))


def bundle(prefix: Path) -> None:
    runtime = prefix / "lib/assay/runtime"
    shutil.rmtree(runtime, ignore_errors=True)
    program = prefix / "bin/assay"
    plugins = list((prefix / "lib/assay/plugins").rglob("*.so"))
    sources = copy_python(runtime)
    binaries = [program, *(prefix / "lib/assay").rglob("*.so")]
    sources |= copy_libraries(binaries, runtime)
    certificates = CONDA / "ssl/cacert.pem"
    shutil.copy(certificates, runtime)

    tool("strip", "--strip-unneeded", program, *plugins, *runtime.rglob("*.so*"))
    # A plugin is opened through /proc, so it cannot name a folder by its own. Unlike a RUNPATH,
    # the program's RPATH serves all that it loads.
    # Only setting a path overwrites the old one's text.
    tool("patchelf", "--set-rpath", "/", *plugins)
    tool("patchelf", "--remove-rpath", *plugins)
    tool("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/assay/runtime", program)
    for binary in binaries:
        require_old_glibc(binary)
    copy_licences(sources | {certificates}, prefix / "share/doc/assay/licences")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
