"""Keeping track of whom each model was trained on, so that an erasure can name the models."""

from dataclasses import dataclass
from functools import partial

from solegate.recognition.running import Recognition
from solegate.runtime.loop import Loop
from solegate.site.audit import RunningModel
from solegate.site.model_switch import ModelSwitch
from solegate.site.writer import RosterWriter

MARKS_PER_TURN = 16  # guests, who share one wait for the disk


@dataclass(frozen=True)
class ModelCohorts:
    """Marks each guest whom a model was trained on, for models of which a person has a copy.

    A model from `solegate model improve` exists only at the units, which can name it for as long as they keep it.
    Marking its guests would send the whole roster through the broker every night, and lengthen each record for ever.
    """

    model: RunningModel
    recognition: Recognition
    switch: ModelSwitch
    writer: RosterWriter
    loop: Loop

    def note_switch(self) -> None:
        recognisers, delivery = self.recognition.recognisers, self.switch.running
        self.model.version, self.model.subjects = recognisers.version, recognisers.subjects
        self.model.kept = self.switch.delivered.cohorts()
        if delivery and (delivery.kind == "sent" or delivery.version is None):
            self._mark(recognisers.version, sorted(recognisers.subjects))

    def _mark(self, version: str | None, subjects: list[str]) -> None:
        if rest := subjects[MARKS_PER_TURN:]:
            self.loop.post_later(partial(self._mark, version, rest))
        self.writer.note_trained(RunningModel(version, set(subjects[:MARKS_PER_TURN])))
