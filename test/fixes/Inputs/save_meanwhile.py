"""Runs `poolguard fix`, and appends to FILE after it has chosen its edits but before it saves them.

usage: save_meanwhile.py FILE COMMAND...

The command lists its fixes before it saves, and a pipe that is already full holds it there.
"""

import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

reader, writer = os.pipe()
os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
command = subprocess.Popen(sys.argv[2:], stdout=writer, stderr=subprocess.PIPE, text=True)
os.close(writer)
while command.poll() is None and "pipe_write" not in Path(f"/proc/{command.pid}/wchan").read_text():
    time.sleep(0.02)
with open(sys.argv[1], "a") as edited:
    edited.write("// saved meanwhile\n")
while os.read(reader, 1 << 16):
    pass
print(command.communicate()[1], "exit code", command.returncode)
