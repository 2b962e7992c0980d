"""Units as processes of their own, started in milliseconds from a server that has imported the service."""

import multiprocessing

from solegate.config import load_config
from solegate.service import Service


def start_unit(settings):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    process = context.Process(target=_run, args=(settings,), daemon=True)
    process.start()
    return process


def _run(settings):
    Service(load_config(settings)).run()
