"""An invented spa's day: who comes when, on which ticket, and by which doors they go."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solegate.roster.rules import SiteRules

RULES = SiteRules.model_validate(
    {
        "time_zone": "Europe/Berlin",
        "groups": ["women"],
        "zones": {
            "spa": {"cap": 1100, "closed": "02:00-08:00"},
            "sauna": {"cap": 150, "kept_for": {"women": "07:00-09:00"}},
        },
        "doors": {
            "entrance": {"leaves": "outside", "enters": "spa"},
            "sauna": {"leaves": "spa", "enters": "sauna"},
            "exit": {"leaves": "spa", "enters": "outside"},
        },
        "tickets": {
            "day": {"valid_for": "1 day", "zones": "spa"},
            "family": {"valid_for": "1 day", "zones": "spa", "companions": 2},
            "year": {"valid_for": "1 year", "zones": "spa", "hours": "daily 08:00-01:00"},
            "sauna": {"valid_for": "1 day", "zones": "sauna"},
            "3 hours": {"valid_for": "1 day", "lasts": "3h"},
            "ten visits": {"valid_for": "1 year", "visits": 10, "stay": "3h"},
            "one visit": {"valid_for": "1 year", "visits": 1},
        },
    }
)
OPEN_HOURS = 12
_SHARES = {"day": 0.35, "family": 0.05, "year": 0.2, "3 hours": 0.2, "ten visits": 0.15, "one visit": 0.05}
_SAUNA_SHARE, _TAILGATED_SHARE, _RETURNING_SHARE = 0.35, 0.01, 0.1


@dataclass(frozen=True)
class Visitor:
    number: int
    tickets: tuple[str, ...]  # none for someone who tries their luck
    is_enrolled: bool

    @property
    def wristband(self) -> str:
        return f"{self.number:08X}"


@dataclass(frozen=True)
class Move:
    after_s: float  # since the doors opened
    visitor: Visitor
    what: Literal["enter", "enter_sauna", "leave_sauna", "leave"]
    followers: int = 0  # companions, or a tailgater


def plan_day(visits: int, seed: int = 0) -> tuple[list[Visitor], list[Move]]:
    """The visitors, and their moves in order. Half have enrolled, and some members and card holders come twice."""
    rng, visitors, moves = np.random.default_rng(seed), list[Visitor](), list[Move]()
    while visits:
        ticket, wants_sauna = str(rng.choice(list(_SHARES), p=list(_SHARES.values()))), rng.random() < _SAUNA_SHARE
        needs_sauna_ticket = wants_sauna and RULES.tickets[ticket].zones is not None
        visitor = Visitor(len(visitors), (ticket, "sauna") if needs_sauna_ticket else (ticket,), rng.random() < 0.5)
        visitors.append(visitor)
        comes_twice = ticket in ("year", "ten visits") and rng.random() < _RETURNING_SHARE and visits > 1
        comes_s = 3600 * (rng.uniform(0, 4) if comes_twice else rng.triangular(0, 5, OPEN_HOURS - 3.5))
        for _ in range(1 + comes_twice):
            moves += _visit(visitor, comes_s, wants_sauna, rng)
            comes_s, visits = moves[-1].after_s + rng.uniform(1800, 3600), visits - 1
    for _ in range(len(visitors) // 50):
        visitors.append(Visitor(len(visitors), (), rng.random() < 0.5))
        moves.append(Move(rng.uniform(0, 8 * 3600), visitors[-1], "enter"))
    return visitors, sorted(moves, key=lambda move: move.after_s)


def _visit(visitor: Visitor, comes_s: float, wants_sauna: bool, rng: np.random.Generator) -> list[Move]:
    followers = RULES.tickets[visitor.tickets[0]].companions or int(rng.random() < _TAILGATED_SHARE)
    stay_s = rng.uniform(1.2, 3.3) * 3600
    moves = [Move(comes_s, visitor, "enter", followers)]
    if wants_sauna:
        moves += [
            Move(comes_s + stay_s / 4, visitor, "enter_sauna"),
            Move(comes_s + stay_s / 2, visitor, "leave_sauna"),
        ]
    return [*moves, Move(comes_s + stay_s, visitor, "leave", followers)]
