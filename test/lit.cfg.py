import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
build = Path(config.build_dir)

config.name = "poolguard"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".c", ".test"]
config.excludes = ["Inputs", "unit"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")
# FileCheck, not, split-file, clang++ and clang-tidy come from the LLVM that was built against.
config.environment["PATH"] = os.pathsep.join([config.llvm_bin_dir, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = str(build / "test/cache")


def system_includes(package):
    flags = subprocess.check_output(["pkg-config", "--cflags-only-I", package], text=True)
    return flags.replace("-I", "-isystem").strip()


def quoted(*words):
    return shlex.join(map(str, words))


plugin = build / "lib/poolguard-tidy.so"
extra_libraries = f"{config.extra_prefix}/lib"
config.substitutions += [
    ("%expect", quoted(sys.executable, tests / "expect.py", f"--plugin={plugin}")),
    ("%apply", quoted(sys.executable, tests / "fixes/Inputs/apply.py", f"--build={build}") + " --work=%t"),
    ("%folly-libraries", quoted(f"-L{extra_libraries}", f"-Wl,-rpath,{extra_libraries}", "-lfolly", "-lglog", "-lfmt", "-lboost_context")),
    ("%poolguard", quoted(build / "bin/poolguard")),
    ("%plugin", quoted(plugin)),
    ("%tidy", quoted("clang-tidy", f"--load={plugin}")),
    ("%python", quoted(sys.executable)),
    ("%root", quoted(tests.parent)),
    ("%build", quoted(build)),
    ("%qt5", "-fPIC " + system_includes("Qt5Concurrent Qt5Network")),
    ("%qt6", "-fPIC " + system_includes("Qt6Concurrent Qt6Network")),
    ("%glib", system_includes("gio-2.0")),
    ("%headers", quoted(f"-isystem{config.header_prefix}/include")),
    ("%extra", quoted(f"-isystem{config.extra_prefix}/include", "-DGLOG_USE_GLOG_EXPORT")),
]
if config.extra_prefix:
    config.available_features.add("folly-and-taskflow")
if config.header_prefix:
    config.available_features.add("aws-arrow-and-cpr")
if shutil.which("actionlint"):
    config.available_features.add("actionlint")
if (build / "bin/poolguard-clangd").exists():
    config.available_features.add("editor-server")
