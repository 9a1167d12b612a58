"""A GTP engine for tests: `mock_gtp_engine.py LOG ANSWER...`.

It logs its process ids and each command, and takes the next ANSWER for each `genmove`.
"""

import os
import subprocess
import sys
import time

KNOWN = ("name", "boardsize", "clear_board", "play", "time_settings", "level", "quit")


def main(log_path, *answers):
    answers = iter(answers)
    with open(log_path, "a", buffering=1) as log:
        print("pid", os.getpid(), file=log)
        print("Welcome to the mock\n")
        for line in sys.stdin:
            print(line.strip(), file=log)
            name = line.split()[0]
            reply = "=" if name in KNOWN and "." not in line else "? unknown command"
            if name == "genmove":
                reply = next(answers)
            if reply == "hang":
                child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
                print("pid", child.pid, file=log)
                time.sleep(60)
            elif reply == "die":
                sys.exit("out of memory")
            while reply == "flood":
                print("chatter " * 10)
            print("thinking " * 20_000, file=sys.stderr)  # More than a pipe holds.
            print(reply, end="\r\n\r\n", flush=True)
            if name == "quit":
                return


if __name__ == "__main__":
    main(*sys.argv[1:])
