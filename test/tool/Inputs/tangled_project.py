"""Writes a random project and its database. Each header's reading of the macros shows in the findings."""

import json
import random
import sys
from pathlib import Path

rng = random.Random(int(sys.argv[1]))
HEADERS, SOURCES, MACROS = 7, 10, 5
PADDING = "// Enough text to be worth sharing.\n" * 500


def directives(count, headers):
    lines = []
    for _ in range(count):
        macro = f"M{rng.randrange(MACROS)}"
        choices = [f"#undef {macro}\n#define {macro} {rng.randrange(2)}", f"#undef {macro}"]
        if headers:
            include = f'#include "h{rng.randrange(headers)}.h"'
            choices += [include] * 10 + [f"#ifdef {macro}\n{include}\n#endif"]
        lines.append(rng.choice(choices))
    return lines


for n in range(HEADERS):
    test = rng.choice(["#if", "#ifdef", "#ifndef"]) + f" M{rng.randrange(MACROS)}"
    parts = [[line] for line in directives(rng.randrange(3), min(n + rng.randrange(3), HEADERS))]
    parts.append([test, f"#define HOOK{n} pthread_setname_np(pthread_self(), \"w\")", "#else", f"#define HOOK{n}", "#endif"])
    rng.shuffle(parts)
    body = ["#include <pthread.h>", *(line for part in parts for line in part), PADDING]
    guarded = rng.choice([["#pragma once", *body], [f"#ifndef H{n}", f"#define H{n}", *body, "#endif"]])
    Path(f"h{n}.h").write_text("\n".join(guarded) + "\n")

for n in range(SOURCES):
    lines = ["#include <pthread.h>", *directives(6, HEADERS)]
    for h in range(HEADERS):
        lines += [f"#ifdef HOOK{h}", f"static void *entry{h}(void *) {{ HOOK{h}; return nullptr; }}",
                  f"void start{n}_{h}() {{ pthread_t id; pthread_create(&id, nullptr, entry{h}, nullptr); }}", "#endif"]
    Path(f"s{n}.cpp").write_text("\n".join(lines) + "\n")

targets = [[f"-DM{macro}={rng.randrange(2)}" for macro in rng.sample(range(MACROS), rng.randrange(3))] for _ in range(rng.randint(1, 3))]
entries = [{"directory": str(Path.cwd()), "file": f"s{n}.cpp", "arguments": ["c++", *rng.choice(targets), "-c", f"s{n}.cpp"]} for n in range(SOURCES)]
Path("build").mkdir(exist_ok=True)
Path("build/compile_commands.json").write_text(json.dumps(entries))
