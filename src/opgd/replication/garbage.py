"""A quicker start and end for the processes that opgd runs."""

import atexit
import gc


def collect_rarely() -> None:
    """Importing and compiling make many lasting objects. Collecting them at the usual pace, and
    again at exit, takes a quarter to a third of a short process.
    """
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
