"""Handlers of the commands by which a technician looks into a unit. Both work beside the door."""

from collections.abc import Callable
from dataclasses import dataclass

from solegate.config import Config
from solegate.control.call import Later
from solegate.protocol import commands
from solegate.protocol.findings import Examination, LogLines
from solegate.protocol.messages import Message
from solegate.recognition.running import Recognition
from solegate.runtime.log_file import recent_lines
from solegate.runtime.loop import Loop
from solegate.runtime.self_check import check_self


@dataclass(frozen=True)
class DoctorHandlers:
    config: Config
    recognition: Recognition
    loop: Loop

    def examine(self, _command: commands.Examine) -> Later:
        findings = check_self(self.config, self.recognition.recognisers)
        return self._in_worker(
            lambda: Examination(findings=list(findings), geometry=self.config.geometry, pairs=self.config.pairs)
        )

    def logs(self, command: commands.ReadLogs) -> Later:
        return self._in_worker(lambda: LogLines(lines=recent_lines(self.config.state_dir, command.most)))

    def _in_worker(self, work: Callable[[], Message]) -> Later:
        return Later(lambda call: self.loop.run_in_worker("check", work, lambda done: call.complete(done.result)))
