"""Checks what the libraries that are loaded into games need and export: injected_libraries.py PREFIX GLIBC"""

import re
import subprocess
import sys
from pathlib import Path

GLIBC = {"libc.so.6", "ld-linux-x86-64.so.2", "libdl.so.2", "libpthread.so.0", "libm.so.6"}
EXPORTS = {
    "libframelens.so": r"framelens_\w+",
    "libframelens_amdgpu.so": r"ioctl",
    "libframelens_files.so": r"(__)?[pf]?(read|write)v?(64)?(_chk|_unlocked)?|f(data)?sync",
    "libframelens_gl.so": r"dlsym|e?gl[A-Z]\w+",
    "libframelens_gl_32.so": r"",
    "libframelens_gl_hooks.so": r"framelens_gl_find_hook",
    "libframelens_hooks.so": r"_*(sig)?longjmp(_chk)?|(set|swap)context",
    "libframelens_vulkan.so": r"vkNegotiateLoaderLayerInterfaceVersion",
}


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def faults_of(library, newest_glibc):
    dynamic = output_of("readelf", "--dynamic", library)
    for name in set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)) - GLIBC:
        yield f"needs {name}"
    if re.search(r"\(R(UN)?PATH\)|TEXTREL", dynamic):
        yield "has a search path, or relocations in its code"
    if not re.search(r"GNU_STACK.* RW ", output_of("readelf", "--segments", "--wide", library)):
        yield "makes the game's stacks executable"
    for symbol, version in re.findall(r"(\w+)@GLIBC_([\d.]+)", output_of("nm", "-D", "--undefined-only", library)):
        if tuple(map(int, version.split("."))) > newest_glibc:
            yield f"needs {symbol} of glibc {version}"
    exported = output_of("nm", "-D", "--defined-only", "-j", library).split()
    if EXPORTS[library.name] and not exported:
        yield "exports nothing"
    yield from (f"exports {name}" for name in exported if not re.fullmatch(EXPORTS[library.name], name))


def faults(prefix, newest_glibc):
    libraries = [prefix / "lib/libframelens.so", *(path for path in (prefix / "lib/framelens").glob("*.so") if not path.is_symlink())]
    if (names := {library.name for library in libraries}) != set(EXPORTS):
        return [f"{name} is missing, or unknown" for name in names ^ set(EXPORTS)]
    return [f"{library.name} {fault}" for library in libraries for fault in faults_of(library, newest_glibc)]


if __name__ == "__main__":
    found = faults(Path(sys.argv[1]), tuple(map(int, sys.argv[2].split("."))))
    print("\n".join(found) or f"All {len(EXPORTS)} libraries need only glibc {sys.argv[2]}, and export only their entry points.")
    sys.exit(bool(found))
