"""`python -m linkstone`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the working directory first, where a student's random.py would shadow the real
    # one. The `linkstone` command never has it there.
    if sys.path[0] == os.getcwd():
        del sys.path[0]

    from ._cli import main

    main()
