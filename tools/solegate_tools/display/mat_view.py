"""What `solegate mat` shows."""

from rich.console import Group
from rich.text import Text

from solegate.mat.detection import ADVICE, Crossing, Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import PAIR_NAMES, Block, Gap
from solegate.mat.trace import Trace
from solegate_tools.client.live_mat import locate
from solegate_tools.display.heatmap import FULL_N, TOUCH_N, heat_map
from solegate_tools.display.terminal import printable

FAULTS_SHOWN = 6


class MatView:
    """One pair of mats."""

    def __init__(self, geometry: Geometry, pair: int = 0, is_in_lane: bool = False) -> None:
        self._first_channel = pair * geometry.channels
        self._title = f"The {PAIR_NAMES[pair]}: its outer mat and its" if is_in_lane else "The outer mat and the"
        self._geometry, self._detector = geometry, Detector(geometry)
        self._trace = Trace(self._detector)
        self._pressed = self._crossing = "none yet"
        self._trouble = ""

    @property
    def now_s(self) -> float:
        return self._detector.now_s

    def feed(self, samples: Block | Gap) -> None:
        for crossing in self._detector.feed(samples):
            self._crossing = _describe(crossing)
        force_n = self._detector.force_n
        self._trace.update()
        if force_n.max() >= max(TOUCH_N, self._trace.force_n.max()):
            self._pressed = f"{force_n.max():.0f} N on {self._locate(int(force_n.argmax()))}"
        if isinstance(samples, Gap):
            self._trouble = f"At {self.now_s:.0f} s: {printable(samples.cause)}"

    def __rich__(self) -> Group:
        faults = sorted(self._detector.faults().items())
        troubles = [f"{kind:<9} {self._locate(channel)}" for channel, kind in faults[:FAULTS_SHOWN]]
        if len(faults) > FAULTS_SHOWN:
            troubles.append(f"and {len(faults) - FAULTS_SHOWN} more")
        return Group(
            Text(f"{self._title} inner mat. Guests enter upwards.", style="dim"),
            heat_map(self._trace.force_n, self._geometry, FULL_N),
            Text(f"hardest   {self._pressed}\ncrossing  {self._crossing}"),
            *(Text(line, style="red") for line in (*troubles, self._trouble) if line),
        )

    def _locate(self, channel: int) -> str:
        return locate(self._first_channel + channel, self._geometry)


def _describe(crossing: Crossing) -> str:
    quality = f"{crossing.flaw}: {ADVICE[crossing.flaw]}" if crossing.flaw else "a clean stride"
    return f"{crossing.direction} at {crossing.ended_s:.1f} s, {quality}"
