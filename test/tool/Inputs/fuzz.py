"""Damages each kind of stored file in the project of fuzz.test, from a fixed seed."""

import random
import subprocess
import sys
from pathlib import Path

rng = random.Random(1)


def damaged(data):
    at, length = rng.randrange(len(data)), rng.randint(1, 16)
    return rng.choice([
        data[:at],
        data[:at] + data[at + length:],
        data[:at] + rng.randbytes(length) + data[at:],
        data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1:],
    ])


def damage_and_run(paths, rounds, command, codes):
    originals = {path: path.read_bytes() for path in paths}
    assert originals
    for _ in range(rounds):
        for path, data in originals.items():
            path.write_bytes(damaged(data))
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode in codes, (command, done)
        assert done.returncode == 2 or b"new.cpp:3:" in done.stdout, (command, done)
    for path, data in originals.items():
        path.write_bytes(data)


damage_and_run([Path("build/.poolguard-index")], 10, ["clang-tidy", f"--load={sys.argv[1]}", "-p=build", "new.cpp"], {0})
damage_and_run([Path(".poolguard-baseline")], 60, ["poolguard", "check"], {1, 2})
damage_and_run([Path("models.yaml")], 30, ["poolguard", "check"], {1, 2})
damage_and_run([Path(".clang-tidy")], 30, ["poolguard", "check"], {1, 2})
damage_and_run([Path("all.facts")], 30, ["poolguard", "check", "--facts=all.facts"], {2})
for _ in range(15):
    damage_and_run(Path("cache").glob("llvmcache-*"), 1, ["poolguard", "check", "--cache-dir=cache"], {1})
