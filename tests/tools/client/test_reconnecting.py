"""A desk that outlives its broker."""

import subprocess
import sys

import pytest

from solegate.protocol import commands
from solegate_tools.client.errors import Unreachable
from solegate_tools.client.site import connect
from solegate_tools.site.local_site import wait_for


def test_one_client_goes_on_after_the_broker_has_been_away_and_lost_its_store(spa, units):
    units.start("door-1")
    with spa.unit("door-2", model=None, mat=False):
        site = spa.enter_context(connect(spa.file("desk")))
    spa.stop_broker(keep_store=False)
    with pytest.raises(Unreachable, match="broker"):
        site.survey()
    spa.start_broker()
    units.await_caught_up("door-1")

    def outcome():
        try:
            return site.order(commands.Lockdown())
        except Unreachable:
            return None

    ordered = wait_for("the desk to be back", outcome)
    assert (ordered.confirmed, ordered.unconfirmed) == (["door-1"], ["door-2"])


def test_watch_outlives_a_power_cut_and_shows_the_dead_unit(spa, units):
    units.start("door-1", "door-2")
    command = [sys.executable, "-m", "solegate_tools", "watch", "--config", spa.file("desk")]
    watch = spa.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    spa.callback(watch.kill)

    def shows(*words):
        return any(all(word in line for word in words) for line in watch.stdout)

    assert shows("door-2", "online")
    units.power_cut("door-2")
    assert shows("broker is away") and shows("broker is back")
    assert shows("door-2", "offline", "does not answer")
    spa.desk("door-1").ask(commands.Open())
    assert shows("door-1", "door_opened")
    units.start("door-2")
    assert shows("door-2", "online")
