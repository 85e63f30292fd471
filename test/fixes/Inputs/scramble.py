"""Writes a program in random layouts, and later checks that the copies still have the same tokens.

usage: scramble.py write COUNT PROGRAM | scramble.py compare FILE...
"""

import random
import re
import sys
from pathlib import Path

TOKEN = re.compile(r'"[^"]*"|\w+|::|->|==|\S')
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
GAPS = [" ", " ", "\n", "\t", "\n\n    ", " /* ; } ( */ ", " // { \" ,\n", "/*\n#if ) */"]
HEADERS = "#include <future>\n#include <poolguard/thread_pool.hpp>\n"

if sys.argv[1] == "write":
    tokens = TOKEN.findall(Path(sys.argv[3]).read_text())
    for seed in range(int(sys.argv[2])):
        choose = random.Random(seed).choice
        text = HEADERS + "".join(token + (choose(GAPS) if seed else " ") for token in tokens)
        Path(f"copy{seed}.cpp").write_text(text, newline=choose(["\n", "\r\n"]))
else:
    results = {name: TOKEN.findall(COMMENT.sub(" ", Path(name).read_text())) for name in sys.argv[2:]}
    for name, result in results.items():
        assert result == results[sys.argv[2]], f"{name} differs:\n{' '.join(result)}\n{' '.join(results[sys.argv[2]])}"
