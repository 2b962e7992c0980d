"""Pictures that go into a page itself, so that no address of a print is left in a browser."""

import base64

from solegate.protocol.footprint import Footprint
from solegate_tools.display.heatmap import FULL_N, TOUCH_N, heat_png


def picture(footprint: Footprint, to_scale: bool = False) -> str:
    """A data URL. Unless it is `to_scale`, the hardest pressure in it is the brightest."""
    png = heat_png(footprint.force_n * (footprint.force_n >= TOUCH_N), footprint.geometry, FULL_N if to_scale else None)
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
