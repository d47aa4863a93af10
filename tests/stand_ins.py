"""Shell scripts that take the place of programs which would reach another host or a screen."""

import os
from pathlib import Path

from support import write


def stand_in_for(program, script):
    """Writes bin/PROGRAM, and gives the environment in which it is found first."""
    write(f"bin/{program}", f"#!/bin/sh\n{script}\n")
    Path("bin", program).chmod(0o755)
    return {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
