"""Models, and the trials between them, for a terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from solegate_tools.display.terminal import print_table

if TYPE_CHECKING:
    from solegate.protocol.results import ModelState
    from solegate_tools.improve.candidate import Candidate
    from solegate_tools.improve.trial import Shares

_ORIGINS = {"first": "trained", "improved": "trained", "sent": "sent", "rollback": "rolled back"}


def print_states(states: Mapping[str, "ModelState"]) -> None:
    print_table(
        ("Unit", "Model", "Parts", "From", "Earlier", "Note"),
        [
            (unit, state.version or "none", ", ".join(state.parts), _origin(state), _earlier(state), _note(state))
            for unit, state in states.items()
        ],
    )


def print_trials(candidate: "Candidate") -> None:
    if comparisons := candidate.comparisons:
        print(f"Let in at the first stride, of {candidate.judges} people whom no model here has seen:")
        models = {version: each.running for version, each in comparisons.items()}
        models["new"] = next(iter(comparisons.values())).new
        header = ("Model", "Guests with a claim", "Guests with none", "Impostors", "Strangers")
        print_table(header, [(version, *_percents(shares)) for version, shares in models.items()])


def _percents(shares: "Shares") -> list[str]:
    guests = [f"{share.mean():.1%}" for share in (shares.with_claim, shares.without_claim)]
    return guests + [f"{share.mean():.2%}" for share in (shares.as_impostor, shares.as_stranger)]


def _origin(state: "ModelState") -> str:
    if delivery := state.delivery:
        return f"{_ORIGINS[delivery.kind]} by {delivery.operator}"
    return "settings or release" if state.version else ""


def _earlier(state: "ModelState") -> str:
    return (state.earlier and state.earlier.version) or ""


def _note(state: "ModelState") -> str:
    if state.preparing:
        return f"Preparing {state.preparing.version or 'its installed model'}."
    if state.refused:
        return f"Refused {state.refused.version or 'its installed model'}. {state.refusal}"
    return "Simulated feet." if state.simulated else ""
