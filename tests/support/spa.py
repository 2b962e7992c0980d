"""A whole site in this process: real units, stores and broker, with invented people on staged mats."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pytest
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5

from solegate.config import load_config
from solegate.errors import Refused
from solegate.packing import pack
from solegate.protocol import commands
from solegate.recognition.recognisers import pack_soles
from solegate.runtime.clock import SystemTime
from solegate.service import Hardware, Service
from solegate.sole.soles import find_soles
from solegate_tools.client import local_socket
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.site import reach
from solegate_tools.client.unit import UnitClient
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.odd import SCENES
from solegate_tools.simulator.sole import scan_of
from solegate_tools.simulator.stage import StagedMat, StagedScanner
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, running, wait_for
from solegate_tools.site.plan import Plan

UNITS = {"desk-mat": "reception", "door-1": "door", "door-2": "door", "door-3": "door"}
ALWAYS = {"valid_until": None}  # the terms of a pass with no limits
SCANNER = '[scanner]\ndevice = "test"\nquick_dpi = 150\nfine_dpi = 150\n'


def solegate(*arguments, check=True, **environment):
    """The command line, as a person runs it."""
    command = [sys.executable, "-m", "solegate_tools", *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, stdin=subprocess.DEVNULL
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def strides_of(person, seed=1):
    door = Doorway(seed)
    return [door.stride(Walker(person)).to_bytes() for _ in range(5)]


def scans_of(person):
    return [pack_soles(find_soles(scan_of(person, np.random.default_rng(1))))]


def enrol(client, name, person=None, strides=None, scans=(), **how):
    strides = strides_of(person) if strides is None else strides
    command = commands.Enrol(guest=name, **{"add_pass": ALWAYS} | how)
    return client.ask(client.with_captures(command, [pack(strides), pack(scans)]))


def welcome(client, name, wristband, **terms):
    """A guest with a wristband and a pass. Returns their key."""
    command = commands.AssignWristband(guest=name, wristband=wristband, add_pass=ALWAYS | terms)
    return client.ask(command).guest_key


def refusal(client, command):
    """The code of the error that the command must get."""
    with pytest.raises(Refused) as error:
        client.ask(command)
    return error.value.code


def names(client):
    return sorted(guest.guest for guest in client.guests())


def in_days(days):
    return datetime.fromtimestamp(time.time() + days * 86400, UTC)


class Calendar:
    """A unit's clock, which a test can move."""

    def __init__(self, error_s=0, synchronised=True):
        self.passed_s, self.error_s, self.synchronised = 0, error_s, synchronised
        self.time = SystemTime(
            lambda: time.time() + self.passed_s + self.error_s,
            lambda: time.monotonic() + self.passed_s,
            lambda: self.synchronised,
        )


class Door:
    """A running unit, and the people at it."""

    def __init__(self, config, reader):
        self.config, self.reader = config, reader
        self.mat, self.scanner, self.doorway = StagedMat(), StagedScanner(), Doorway(2)
        self.ask = partial(local_socket.ask, config)
        self.client = UnitClient(config, config.name, self.ask)

    @property
    def status(self):
        return self.ask(commands.Status())

    @property
    def faults(self):
        return {fault.part: fault.cause for fault in self.status.faults}

    def journal(self, from_seq=1):
        return self.ask(commands.ReadJournal(from_seq=from_seq)).messages

    def events(self, kind):
        return [message for message in self.journal() if message.get("type") == kind]

    def pause(self, seconds):
        self.mat.play(self.doorway.idle(seconds))

    def play(self, counts, after_s=11):
        """What the journal gains. By default, any earlier attempt and opening have lapsed."""
        self.pause(after_s)
        seq = self.status.last_seq
        self.mat.play(counts)
        return self.journal(seq + 1)

    def walk(self, person, after_s=11, **how):
        """The verdict, or the passage."""
        messages = self.play(self.doorway.walk(Walker(person), **how), after_s)
        (verdict,) = (message for message in messages if "decision" in message or message["type"] == "passage")
        return verdict

    def scene(self, name):
        counts = self.doorway.play(SCENES[name](Walker(1), self.doorway.rng, self.doorway.geometry))
        return self.play(np.concatenate([counts, self.doorway.idle(3)]))

    def admits(self, person, tries=3):
        """The name under which they get in, if they do. Like a real guest, they try more than once."""
        verdicts = (self.walk(person) for _ in range(tries))
        return next((verdict["guest"] for verdict in verdicts if verdict["decision"] == "accept"), None)

    def next_verdict(self, act):
        seq = self.status.last_seq
        act()
        return wait_for("a verdict", lambda: [m for m in self.journal(seq + 1) if "decision" in m])[0]

    def tap(self, number):
        wait_for("the reader to be read", self.reader.is_being_read)
        return self.next_verdict(lambda: self.reader.tap(number))

    def scan(self, image):
        def act():
            self.ask(commands.Scan())
            self.scanner.put_down(image)

        return self.next_verdict(act)


class Wire:
    """A plain MQTT client with one member's certificate. It keeps all that it hears."""

    def __init__(self, spa, member, pattern):
        self.heard, self.answers, subscribed = [], {}, []
        self.client, identity = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5), str(spa.file(member))
        self.client.tls_set(ca_certs=identity, certfile=identity)
        self.client.on_message = lambda _c, _u, message: self.heard.append((message.topic, bytes(message.payload)))
        self.client.on_publish = lambda _c, _u, mid, reason, _p: self.answers.update({mid: reason})
        self.client.on_connect = lambda *_: self.client.subscribe(pattern, qos=1)
        self.client.on_subscribe = lambda *_: self.client.unsubscribe("nothing")  # answered behind what is retained
        self.client.on_unsubscribe = lambda *_: subscribed.append(True)
        self.client.connect("127.0.0.1", spa.port)
        self.client.loop_start()
        wait_for("a subscription", lambda: subscribed)

    def messages(self, ending):
        return [json.loads(payload) for topic, payload in list(self.heard) if topic.endswith(ending)]

    def publish(self, topic, payload, retain=False):
        """Whether the broker took it."""
        mid = self.client.publish(topic, json.dumps(payload) if isinstance(payload, dict) else payload, 1, retain).mid
        wait_for("the broker's answer", lambda: mid in self.answers)
        return not self.answers[mid].is_failure

    def command(self, unit, name, payload):
        before = len(self.messages(f"{unit}/reply"))
        assert self.publish(f"solegate/spa/{unit}/command/{name}", payload)
        return wait_for("a reply", lambda: self.messages(f"{unit}/reply")[before:])[0]

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


class Spa(ExitStack):
    def __init__(self, folder, model):
        super().__init__()
        self.folder, self.model, self.port = folder, model, free_port()
        self.site = folder / "site"
        plan = Plan.new("spa", ["127.0.0.1"], self.port, self.site / "broker")
        for name, role in UNITS.items():
            plan.add(name, role)
        write_site(self.site, plan)
        self._broker = self.enter_context(ExitStack())
        self.start_broker()

    def file(self, member):
        return self.site / f"{member}.toml"

    def start_broker(self):
        settings = (self.site / "broker/mosquitto.conf").read_text()
        self.broker = self._broker.enter_context(private_broker(self.folder, self.port, settings))

    def stop_broker(self, keep_store=True):
        self._broker.close()
        if not keep_store:
            (self.site / "broker/mosquitto.db").unlink(missing_ok=True)

    def settings(self, name, model=True, mat=True, more=""):
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        model = self.model if model is True else model
        lines = [
            f'join = "{self.file(name)}"',
            f'model = "{model}"' * bool(model),
            more,
            '[wristband]\npath = "reader"',
        ]
        (folder / "unit.toml").write_text("\n".join([*lines, '[mat]\nsource = "replay"\npath = "staged"\n' * mat]))
        return folder / "unit.toml"

    @contextmanager
    def unit(self, name, calendar=None, online=True, real_scanner=False, **settings):
        config = load_config(self.settings(name, **settings))
        with SerialDevice(config.wristband.path) as reader:
            door = Door(config, reader)
            scanner = None if real_scanner else door.scanner
            hardware = Hardware(config.mat and door.mat, scanner, (calendar or Calendar()).time)
            with running(Service(config, hardware)):
                if online:
                    with BrokerClient(load_config(self.file("desk"))) as desk:
                        assert desk.wait(lambda: name in desk.online, 60)
                yield door

    def start(self, name, **how):
        return self.enter_context(self.unit(name, **how))

    def desk(self, unit):
        """Through the broker."""
        return self.enter_context(reach(self.file("desk"), unit))

    def wire(self, member="server", pattern="solegate/spa/#"):
        wire = Wire(self, member, pattern)
        self.callback(wire.close)
        return wire

    def retained_roster(self):
        """As the broker holds it now."""
        return {
            topic: payload for topic, payload in self.wire("door-3", "solegate-roster/#").heard if "/record/" in topic
        }
