"""Units as processes of their own, started in milliseconds from a server that has imported the service."""

import multiprocessing
import os
import signal

from solegate.config import Config, load_config
from solegate.protocol.commands import COMMANDS
from solegate.protocol.messages import EventBody, Reply, Status, VerdictBody
from solegate.service import Service
from solegate_tools.client.broker import BrokerClient
from solegate_tools.site.local_site import wait_for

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


class Processes:
    """Units as processes of their own, so that they can die."""

    def __init__(self, spa):
        self._spa, self._running = spa, {}

    def start(self, *names, **settings):
        for name in names:
            path = self._spa.settings(name, **{"model": None, "mat": False} | settings)
            path.write_text(path.read_text().replace('[wristband]\npath = "reader"', ""))  # no reader, so no fault
            self._running[name] = start_unit(path)
            self._spa.callback(self._running[name].kill)
        self.await_caught_up(*names)

    def await_caught_up(self, *names):
        with BrokerClient(load_config(self._spa.file("desk"))) as desk:
            assert desk.wait(lambda: all(name in desk.online and desk.online[name].caught_up for name in names), 60)

    def freeze(self, name):
        """It answers nothing, and the broker still takes it for online."""
        os.kill(self._running[name].pid, signal.SIGSTOP)

    def thaw(self, name):
        os.kill(self._running[name].pid, signal.SIGCONT)

    def power_cut(self, name):
        """The unit dies together with the broker, which comes back with the unit's `online` in its store."""
        store = self._spa.site / "broker/mosquitto.db"
        store.unlink(missing_ok=True)
        self._spa.broker.send_signal(signal.SIGUSR1)
        wait_for("the broker to save its store", store.exists)
        self._spa.broker.kill()
        self._running[name].kill()
        self._spa.stop_broker()
        self._spa.start_broker()
