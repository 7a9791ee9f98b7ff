"""Snakemake, less the second or two that it idles at its start and its end."""

import gc
import threading

gc.set_threshold(200_000)
try:
    from snakemake.cli import main

    main()
finally:
    gc.freeze()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
