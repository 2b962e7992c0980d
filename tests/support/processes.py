"""Units as processes of their own, started in milliseconds from a server that has imported the service."""

import multiprocessing

from solegate.config import Config, load_config
from solegate.protocol.commands import COMMANDS
from solegate.protocol.messages import EventBody, Reply, Status, VerdictBody
from solegate.service import Service

for model in (Config, *COMMANDS.values(), Reply, Status, VerdictBody, EventBody):
    model.model_rebuild()  # once in the server, and not in each unit


def start_unit(settings):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    process = context.Process(target=_run, args=(settings,), daemon=True)
    process.start()
    return process


def _run(settings):
    Service(load_config(settings)).run()
