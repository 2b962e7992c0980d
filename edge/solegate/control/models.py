"""Handlers of the commands that read a unit's model, and give it another."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from solegate.config import Config
from solegate.control.call import Call, Later
from solegate.errors import ErrorCode, Refused
from solegate.models.folder import pack_model
from solegate.protocol import commands, results
from solegate.protocol.delivery import PIECE_BYTES, Piece
from solegate.protocol.transit import Transit
from solegate.recognition.running import Recognition
from solegate.runtime.loop import Loop
from solegate.site.model_switch import LANE, ModelSwitch


@dataclass(frozen=True)
class ModelHandlers:
    config: Config
    recognition: Recognition
    switch: ModelSwitch
    transit: Transit
    loop: Loop

    def show(self, _command: commands.ShowModel) -> results.ModelState:
        switch, folder = self.switch, self.recognition.recognisers.folder
        latest, earlier = switch.delivered.latest, switch.delivered.earlier
        refusal = switch.refusal or switch.unloadable
        return results.ModelState(
            version=folder.version if folder else None,
            parts=sorted(folder.parts) if folder else [],
            simulated=self.recognition.recognisers.simulated,
            real_sensors=self.config.has_real_sensors,
            delivery=switch.running,
            earlier=earlier if switch.running else None,
            serial=max((delivery.serial for delivery in (latest, switch.preparing) if delivery), default=0),
            preparing=switch.preparing,
            refused=refusal.delivery if refusal else None,
            refusal=refusal.cause if refusal else None,
        )

    def get(self, command: commands.GetModel) -> Later:
        running, delivered = self.recognition.recognisers.folder, self.switch.delivered
        folder = delivered.folder_of(delivered.earlier) if command.earlier else running.path if running else None
        if folder is None:
            raise Refused(ErrorCode.WRONG_UNIT, "This unit has no such model. See `solegate model show`.")

        def page(packed: Future[bytes]) -> results.SealedPage:
            package, start = packed.result(), int(command.after or 0)
            end = start + PIECE_BYTES
            sealed = self.transit.wrap(command, [package[start:end]])
            return results.SealedPage(sealed=sealed, next=str(end) if end < len(package) else None)

        def read(call: Call) -> None:
            self.loop.run_in_worker(LANE, partial(pack_model, folder), lambda done: call.complete(partial(page, done)))

        return Later(read)

    def set(self, command: commands.SetModel) -> results.Done:
        for piece in self.transit.unwrap(command, command.piece):
            self.switch.take(Piece.from_bytes(piece))
        return results.Done()
