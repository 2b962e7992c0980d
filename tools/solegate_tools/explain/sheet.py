"""Rows of panels under a headline, as a PNG."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from solegate_tools.dataset.captures import Capture

WIDTH_INCHES = 14
HEADLINE_LETTERS = 120
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}

Panel = Callable[[Axes], None]


@dataclass(frozen=True)
class Strip:
    title: str
    panels: Sequence[Panel]
    inches: float = 3.2


@dataclass(frozen=True)
class Story:
    """The headline and panels that explain one file. If it was refused, they end there, and it has no capture."""

    headline: str
    strips: Sequence[Strip]
    capture: Capture | None = None


def render(story: Story) -> bytes:
    lines = [wrapped for line in story.headline.splitlines() for wrapped in textwrap.wrap(line, HEADLINE_LETTERS)]
    heights = [0.2 + 0.25 * len(lines), *(strip.inches for strip in story.strips)]
    # A letter that the font lacks is drawn as a box, which is all that its warning would say.
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure((WIDTH_INCHES, sum(heights)), layout="constrained")
        top, *parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        top.text(0.005, 0.5, "\n".join(lines), fontsize=13, va="center")
        for part, strip in zip(parts, story.strips, strict=True):
            part.suptitle(strip.title, x=0.005, ha="left", fontsize=11, fontweight="bold")
            for axes, panel in zip(part.subplots(1, len(strip.panels), squeeze=False)[0], strip.panels, strict=True):
                panel(axes)
        figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return png.getvalue()


def picture(title: str, pixels: NDArray[Any], **options: Any) -> Panel:
    def draw(axes: Axes) -> None:
        axes.imshow(pixels, **{"cmap": "gray", **options})
        axes.set_title(title)
        axes.set_axis_off()

    return draw
