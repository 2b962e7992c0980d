"""From the bridge's bytes to unbroken runs of samples, with a gap wherever one block does not follow another."""

from typing import Any

from solegate.kernel import ffi
from solegate.kernel.bridge import ADC_INPUTS, BLOCK_S, BLOCK_SCANS, BLOCKS_HELD, unpack
from solegate.mat.bridge.framing import Framer
from solegate.mat.stream import Block, Gap

WRAP = 2**32
RESTARTED = "The bridge restarted. If that recurs, check its power supply."
OVERRUN = "The bridge dropped samples that were not fetched in time. Look for what is overloading the Pi."
DAMAGED = "Samples were damaged on their way from the bridge. Check its cable, or lower mat.bridge.spi_hz."

Header = Any  # a `struct sg_block *` of native/block.h


class Decoder:
    def __init__(self, channels: int) -> None:
        self.framer = Framer()
        self._channels = channels
        self._last: Header = None
        self._last_at = 0.0
        self._announced_s = 0.0  # the time that gaps have already stood for since the last block
        self._blocks = self._lost_scans = self._overruns = 0

    def feed(self, data: bytes, now: float) -> list[Block | Gap]:
        items: list[Block | Gap] = []
        run: list[bytes] = []
        failed_adcs = 0
        for block in self.framer.feed(data):
            header = ffi.from_buffer("struct sg_block *", block)
            if self._is_repeat(header):
                continue
            if gap := self._gap_before(header, now):
                items += [*self._samples(run, failed_adcs, now), gap]
                run, failed_adcs = [], 0
            run.append(block)
            failed_adcs |= header.failed_adcs
            self._last, self._last_at, self._announced_s = header, now, 0.0
        return items + self._samples(run, failed_adcs, now)

    def silence(self, cause: str, seconds: float) -> Gap:
        """A gap for time in which nothing came. The gap that the next block reveals will not count it again."""
        self._announced_s += seconds
        return Gap(cause, seconds)

    def health(self) -> dict[str, str | int]:
        counters: dict[str, str | int] = {
            "blocks": self._blocks,
            "damaged_blocks": self.framer.damaged,
            "lost_scans": self._lost_scans,
            "overruns": self._overruns,
        }
        if (last := self._last) is None:
            return counters
        firmware = ffi.string(last.firmware).decode("ascii", "replace")
        return {"firmware": firmware, "boot": last.boot, "watchdog_resets": last.watchdog_resets} | counters

    def _is_repeat(self, header: Header) -> bool:
        last = self._last
        return last is not None and header.boot == last.boot and (last.sequence - header.sequence) % WRAP < BLOCKS_HELD

    def _gap_before(self, header: Header, now: float) -> Gap | None:
        if (last := self._last) is None:
            return None
        missing = (header.sequence - last.sequence - 1) % WRAP
        if header.boot != last.boot or missing > WRAP // 2:
            cause, lost_s = RESTARTED, now - self._last_at
        elif missing:
            overruns = (header.overruns - last.overruns) % WRAP
            self._overruns += overruns
            cause, lost_s = OVERRUN if overruns else DAMAGED, missing * BLOCK_S
        else:
            return None
        self._lost_scans += round(lost_s / BLOCK_S) * BLOCK_SCANS
        return Gap(cause, max(0.0, lost_s - self._announced_s))

    def _samples(self, run: list[bytes], failed_adcs: int, now: float) -> list[Block]:
        if not run:
            return []
        self._blocks += len(run)
        failed = (n for n in range(self._channels) if failed_adcs >> n // ADC_INPUTS & 1) if failed_adcs else ()
        return [Block(unpack(b"".join(run), self._channels), now, frozenset(failed))]
