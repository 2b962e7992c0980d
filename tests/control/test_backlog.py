import json
import time
from functools import partial

from solegate.control import backlog
from solegate.control.backlog import Backlog, Incoming
from solegate.runtime.loop import Loop


def incoming(verb, name, replies):
    return Incoming(verb, json.dumps({"id": name}).encode(), lambda _, reply: replies.append(json.loads(reply)), 0)


def test_the_door_goes_before_every_command_and_a_lockdown_before_an_import():
    loop, done = Loop(), []

    def do(command):
        done.append(command.verb)
        if len(done) == 2:
            loop.post(partial(done.append, "a tap"))

    waiting = Backlog(loop)
    waiting.due.subscribe(do)
    for verb in ("assign_wristband", "block_wristband", "erase", "lockdown"):
        waiting.add(incoming(verb, verb, []))
    loop.run(lambda: loop.is_idle, lambda: None, print)
    assert done == ["lockdown", "assign_wristband", "a tap", "block_wristband", "erase"]


def test_a_command_that_finds_the_backlog_full_is_told_and_an_order_still_gets_in(monkeypatch):
    monkeypatch.setattr(backlog, "MOST_WAITING", 2)
    loop, done, replies = Loop(), [], []
    waiting = Backlog(loop)
    waiting.due.subscribe(done.append)
    for name, verb in enumerate(("pass", "pass", "pass", "lockdown")):
        waiting.add(incoming(verb, str(name), replies))
    loop.run(lambda: loop.is_idle, lambda: None, print)
    assert ([(reply["id"], reply["code"]) for reply in replies], len(done)) == ([("2", "busy")], 3)


def test_commands_that_come_together_keep_their_order():
    loop, done, soon = Loop(), [], time.monotonic() + 3600
    waiting = Backlog(loop)
    waiting.due.subscribe(lambda command: done.append(command.verb))
    for number, verb in enumerate(("set_guest", "claim", "erase")):
        waiting.add(Incoming(verb, b"", print, soon + number))
    loop.run(lambda: loop.is_idle, lambda: None, print)
    assert done == ["set_guest", "claim", "erase"]


def test_a_command_that_another_unit_has_taken_over_is_not_done():
    loop, done = Loop(), []
    waiting = Backlog(loop)
    waiting.due.subscribe(lambda command: done.append(command.verb))
    waiting.add(Incoming("erase", b"", print, 0, is_still_ours=lambda: False))
    waiting.add(Incoming("pass", b"", print, 0))
    loop.run(lambda: loop.is_idle, lambda: None, print)
    assert done == ["pass"]
