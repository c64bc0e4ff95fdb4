"""Types Ctrl-C at a command once it has printed "started": interrupt.py COMMAND..."""

import os
import pty
import signal
import sys

child, terminal = pty.fork()
if child == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])

with open(terminal, "r+b", buffering=0) as screen:
    first = screen.readline()
    assert first.strip() == b"started", first
    screen.write(b"\x03")
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
assert status == -signal.SIGINT, status
