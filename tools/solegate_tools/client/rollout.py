"""Updating a whole site, one unit at a time, so that a bad release takes one door out and no more."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.update.download import DEADLINE_S
from solegate.update.installed import LONGEST_STEP_S
from solegate_tools.client.errors import OutcomeUnknown, Unreachable
from solegate_tools.client.survey import Survey
from solegate_tools.client.unit import UnitClient

LOOK_S = 2
PATIENCE_S = 600  # for a unit that restarts twice, or is flashing its bridge
_LONGER_S = {"downloading": DEADLINE_S, "preparing": LONGEST_STEP_S}


@dataclass
class Rollout:
    """It can be read at any time, also after it was interrupted: each unit is either done or not."""

    say: Callable[[str], object]
    sleep: Callable[[float], object] = time.sleep
    clock: Callable[[], float] = time.monotonic
    done: list[str] = field(default_factory=list)
    not_done: dict[str, str] = field(default_factory=dict)  # with why

    def run(self, survey: Survey, url: str, first: str | None = None) -> None:
        """Stop at a rollback, or an outcome that is unknown. A refusal changes nothing, and stops only the first."""
        self.not_done = survey.left_out | {each.unit: "It was not sent the update." for each in survey.units}
        for unit in _in_order(survey, first):
            self.not_done[unit.unit] = "The outcome is unknown. See its updates at the desk."
            step, detail = self._update(unit, url)
            if step == "installed":
                del self.not_done[unit.unit]
                self.done.append(unit.unit)
                continue
            self.not_done[unit.unit] = f"{step.replace('_', ' ').capitalize()}. {detail}"
            if step != "refused" or not self.done:
                return

    def _update(self, unit: UnitClient, url: str) -> tuple[str, str]:
        """Have one unit install the bundle, and return the last step with its detail."""
        try:
            seq = unit.ask(commands.Status()).last_seq
            unit.ask(commands.Update(url=url))
        except OutcomeUnknown as error:
            return "unknown", str(error)
        except SolegateError as error:
            return "refused", str(error)
        return self._follow(unit, seq)

    def _follow(self, unit: UnitClient, seq: int) -> tuple[str, str]:
        """Read the unit's journal, which, unlike its live events, loses nothing while either of us is cut off."""
        step, has_ours = "downloading", False
        stepped_at = heard_at = self.clock()
        while self.clock() < min(stepped_at + _LONGER_S.get(step, 0), heard_at) + PATIENCE_S:
            try:
                messages = list(unit.journal(seq + 1))
                heard_at = self.clock()
            except Unreachable:  # it restarts
                messages = []
            except SolegateError as error:
                return "unknown", str(error)
            for message in messages:
                seq = message["seq"]
                # Until our bundle has arrived, a step that names a release is that of an earlier update.
                if message.get("type") == "update" and (has_ours or not message["detail"].get("release")):
                    step, stepped_at = message["detail"]["step"], self.clock()
                    has_ours |= step == "downloaded"
                    self.say(_line(unit.unit, message["detail"]))
                    if step in ("installed", "refused", "rolled_back"):
                        return step, message["detail"].get("detail") or ""
            self.sleep(LOOK_S)
        return "unknown", f"It has said nothing more since `{step}`. Run `solegate doctor`."


def _in_order(survey: Survey, first: str | None) -> list[UnitClient]:
    """Receptions come before doors, because no guest waits at one while it restarts."""
    if first and first not in [each.unit for each in survey.units]:
        raise SolegateError(f"{first!a} is not a unit that is online. Name another with --first.")
    return sorted(survey.units, key=lambda u: (u.unit != first, u.ask(commands.Status()).role == "door", u.unit))


def _line(unit: str, update: Mapping[str, str | None]) -> str:
    step = " ".join(filter(None, (update.get("release"), str(update["step"]).replace("_", " "))))
    return f"{unit}: {step}. {update.get('detail') or ''}".rstrip()
