"""A row of the journal as a sentence."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from solegate.roster.guest import PURPOSES
from solegate_tools.desk.words.phrases import listed
from solegate_tools.desk.words.reasons import explain

DECISIONS = {"accept": "Let in", "retry": "Try again", "deny": "Refused"}
FACTS = {"guest": "name", "customer": "customer number", "passes": "tickets"}
PRINTS = {"strides", "scans"}
SENTENCES = {
    "door_opened": "The door opened.",
    "passage": "Went through the open door.",
    "entered": "Went in.",
    "release_unused": "Was let in, and did not go in. Nothing was spent.",
    "unreleased_passage": "Someone went through the turnstile without being let in.",
    "exit": "Walked out.",
    "tailgate": "More people went through than were let in.",
    "stepped_back": "Turned back at the door.",
    "wrong_way": "Someone came in by a way out.",
    "second_entry": "Came in again, and was not seen to leave.",
    "overstay": "Left {zone} {minutes} min after their time.",
    "overspent": "Used {used} visits of a card that has {visits}.",
    "count_corrected": "Corrected the count in {zone} from {before} to {people}.",
    "guest_placed": "Noted where they are: {zone}.",
    "rules_changed": "Changed the tickets and zones.",
    "suspended": "The suspension arrived.",
    "crossing": "Wheels crossed the mat.",
    "carrying": "Was much heavier than usual, and may have carried a child.",
    "lookalike": "Their feet are much like another guest's.",
    "claim_refused": "Too many tries have failed on their wristband. It works again in {wait_s} s.",
    "conflict": "Was changed in two places at once.",
    "wristband_blocked": "The block of their wristband arrived.",
    "enrolled": "Enrolled their feet.",
    "erased": "Erased a guest.",
    "biometrics_dropped": "Their footprints were deleted.",
    "lockdown": "Locked the site down.",
    "lockdown_ended": "Ended the lockdown.",
    "sensor_fault": "A sensor of the mat has failed.",
    "mat_fault": "{cause}",
    "scanner_fault": "{cause}",
    "fault": "{cause}",
    "recovered": "Works again: {part}.",
    "exit_button": "The exit button was pressed.",
    "door_forced": "The door was forced open.",
    "door_held": "The door is being held open.",
    "door_closed": "The door has closed.",
    "fire": "The fire alarm is on.",
    "fire_cleared": "The fire alarm is over.",
    "restored": "Restored a backup.",
    "update": "Update {release}: {step}. {detail}",
    "model": "Model {model}: {step}. {cause}",
}


def describe(message: dict[str, Any]) -> str:
    if decision := message.get("decision"):
        return f"{DECISIONS[decision]}. {explain(message['reason']).what}"
    kind, detail = message["type"], message["detail"]
    if kind == "guest_changed":
        return " ".join(_changes(detail)) or "Saved, with no change."
    if kind == "door_opened" and detail.get("operator"):
        return "Opened the door by hand."
    said = defaultdict(str, {name: str(value) for name, value in detail.items() if value is not None})
    said["step"] = said["step"].replace("_", " ")
    return SENTENCES.get(kind, f"{kind.replace('_', ' ').capitalize()}.").format_map(said).replace(" :", ":").strip()


def _changes(detail: dict[str, Any]) -> Iterator[str]:
    if detail.get("created"):
        yield "Added the guest."
    if "passes" in detail:
        yield from _of_passes(detail["passes_before"], detail["passes"])
    if band := detail.get("wristband"):
        yield {"assigned": "Gave a wristband.", "blocked": "Blocked the wristband."}.get(
            band, "Took the wristband back."
        )
    if "suspended" in detail:
        yield "Suspended them." if detail["suspended"] else "Ended the suspension."
    for given, verb in ((True, "Recorded a yes to"), (False, "Recorded a no to")):
        if purposes := [purpose for purpose in PURPOSES if detail.get(purpose) is given]:
            yield f"{verb} {listed(purposes)}."
    if PRINTS.intersection(detail["changed"]) and detail.get("recognition") is not False:
        by_age = detail.get("operator") == "retention"
        yield "Deleted their footprints, because their ticket had ended." if by_age else "Updated their footprints."
    others = [FACTS.get(fact, fact) for fact in detail["changed"] if fact not in {*detail, *PRINTS}]
    if others and not detail.get("created"):
        yield f"Changed their {listed(others)}."


def _of_passes(before: list[dict[str, Any]], after: list[dict[str, Any]]) -> Iterator[str]:
    known = {each["id"] for each in before}
    for each in after:
        ticket = f"the ticket “{each['ticket']}”" if each.get("ticket") else "a ticket"
        if each not in before:
            yield f"{'Changed' if each['id'] in known else 'Gave'} {ticket}."
