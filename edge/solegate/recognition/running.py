"""The model that a unit is running, with its galleries. Every part reads it here, so it can be switched at once."""

from collections.abc import Mapping

from solegate.broadcast import Broadcast
from solegate.evidence import Modality
from solegate.recognition.recognisers import Recogniser, Recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.guest import Guest


class Recognition:
    def __init__(self, recognisers: Recognisers, keepers: Mapping[Modality, TemplateKeeper]) -> None:
        self.recognisers = recognisers
        self.keepers = dict(keepers)  # it stays the same dict, so a part may hold on to it
        self.switched: Broadcast[[]] = Broadcast()

    def recogniser(self, modality: Modality) -> Recogniser | None:
        return self.keepers[modality].recogniser if modality in self.keepers else None

    def switch(self, recognisers: Recognisers, keepers: Mapping[Modality, TemplateKeeper]) -> None:
        """Run another model from the next capture on. Its keepers must be complete."""
        self.recognisers = recognisers
        self.keepers.clear()
        self.keepers.update(keepers)
        self.switched.send()

    def follow(self, key: str, before: Guest | None) -> None:
        for keeper in self.keepers.values():
            keeper.follow(key, before)

    def calibrate(self) -> None:
        for keeper in self.keepers.values():
            keeper.calibrator.tick()

    def drop_other_models(self) -> None:
        for keeper in self.keepers.values():
            keeper.drop_other_models()
