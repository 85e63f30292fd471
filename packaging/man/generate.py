"""Usage: generate.py PROGRAM OUTPUT. Fills in the man page's commands from the program's own help."""

import re
import subprocess
import sys
from pathlib import Path

COMMAND = re.compile(r"^  ([a-z]+) +(.+)$", re.MULTILINE)
OPTION = re.compile(r"^  (-(?!-help).*?) +- (.+)$", re.MULTILINE)
USAGE = re.compile(r"^USAGE: (.+)$", re.MULTILINE)


def roff(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(aq")


def main(program: str, output: str) -> None:
    def ask(*words: str) -> str:
        return subprocess.check_output([program, *words], text=True)

    lines = []
    described: list[tuple[str, list[tuple[str, str]]]] = []
    for command, purpose in COMMAND.findall(ask("--help")):
        text = ask(command, "--help")
        options = OPTION.findall(text)
        lines += [".SS " + roff(USAGE.findall(text)[0]), roff(purpose) + "."]
        # Most commands share most of their options with the first.
        shared = [option for option in options if described and option in described[0][1]]
        if shared:
            names = ", ".join(re.split("[= ]", flag)[0] for flag, _ in shared)
            lines.append(roff(f"As for {described[0][0]}: {names}."))
        for flag, meaning in options:
            if (flag, meaning) not in shared:
                lines += [".TP", ".B " + roff(flag), roff(meaning) + "."]
        described.append((command, options))

    page = Path(__file__).with_name("poolguard.1.in").read_text()
    version = ask("--version").split(",")[0]
    Path(output).write_text(page.replace("@VERSION@", version).replace("@COMMANDS@", "\n".join(lines)))


if __name__ == "__main__":
    main(*sys.argv[1:])
