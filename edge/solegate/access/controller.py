"""Guests whose card is reported to an access controller. It has the last word, and says it with a reader's light."""

from dataclasses import replace

from solegate.access.cards import CardFormat, card_for
from solegate.access.entries import Entrant
from solegate.access.happenings import Situation
from solegate.access.outcome import Decision, Outcome
from solegate.access.reasons import Reason
from solegate.access.releases import Releases, WhyUnused

ANSWER_S = 4  # a second for the card to be fetched, and three for the light


class CardReports:
    def __init__(self, releases: Releases, format: CardFormat, lights_green: bool) -> None:
        self._releases, self._format, self._lights_green = releases, format, lights_green
        self._awaited: dict[str, tuple[Entrant, float]] = {}  # by guest, oldest first, with the time of the report

    def with_card(self, accept: Decision, situation: Situation) -> Decision:
        """Add the guest's card to an accept, or turn it into the reason why none can be reported."""
        guest = situation.guests.guest(accept.guest)
        band = guest.wristband if guest else None
        if band is None or (card := card_for(band.id, self._format)) is None:
            return replace(accept, answer="deny", reason=Reason.NO_CARD)
        if band.blocked:
            return replace(accept, answer="deny", reason=Reason.BLOCKED_WRISTBAND)
        if len(situation.guests.wearers(band.id)) > 1:
            return replace(accept, answer="deny", reason=Reason.AMBIGUOUS)
        if situation.controller_is_away:
            return replace(accept, answer="deny", reason=Reason.CONTROLLER_AWAY)
        if accept.guest in self._awaited:
            return replace(accept, answer="deny", reason=Reason.RELEASE_PENDING)
        return replace(accept, card=card)

    def admit(self, entrant: Entrant, now_s: float, situation: Situation) -> Outcome:
        reported = Outcome(entrant.decision)
        if not self._lights_green:
            return reported.then(self._opened(entrant, now_s, situation))
        self._awaited[entrant.guest] = entrant, now_s
        return reported.then(self._releases.begun(entrant, ANSWER_S))

    def on_answer(self, opens: bool, at_s: float, situation: Situation) -> Outcome:
        """Take a light to be for the latest card. An earlier one that still waits was refused without a light."""
        if not self._awaited:
            return Outcome()
        guest, (entrant, _) = self._awaited.popitem()
        if opens:
            return self._opened(entrant, at_s, situation)
        return self._stayed_shut(guest, "refused", situation)

    def move_on(self, now_s: float, situation: Situation) -> Outcome:
        """Give up the cards that have had no answer."""
        outcome = Outcome()
        for guest in [guest for guest, (_, at_s) in self._awaited.items() if now_s > at_s + ANSWER_S]:
            del self._awaited[guest]
            outcome = outcome.then(self._stayed_shut(guest, "timeout", situation))
        return outcome

    def forget(self) -> None:
        self._awaited.clear()

    def _opened(self, entrant: Entrant, at_s: float, situation: Situation) -> Outcome:
        return replace(self._releases.guest_entered(entrant, at_s, situation), controller_said="accept")

    def _stayed_shut(self, guest: str, why: WhyUnused, situation: Situation) -> Outcome:
        return replace(self._releases.unused(guest, 1, why, situation), controller_said="deny")
