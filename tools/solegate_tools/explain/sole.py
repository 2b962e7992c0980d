"""The stages of a scan: finding the soles, and what each matcher reads in them."""

from pathlib import Path

from solegate.errors import PoorCapture
from solegate.sole.pictures import matcher_pictures
from solegate.sole.scan import read_scan
from solegate.sole.soles import find_soles
from solegate_tools.dataset.captures import Capture
from solegate_tools.explain.sheet import Panel, Story, Strip, picture


def explain_scan(path: Path, dpi: float | None) -> Story:
    scan = read_scan(path, dpi)
    stages: list[Panel] = []
    try:
        soles = find_soles(scan, lambda title, pixels: stages.append(picture(title, pixels.copy())))
    except PoorCapture as refusal:
        strips = [Strip("Finding the soles", stages, 4)] if stages else []
        return Story(f"{path.name}: refused as {refusal.reason}. {refusal}", strips)
    strips = [Strip("Finding the soles", stages, 4)]
    for sole in soles:
        title = f"The {sole.side} foot, {sole.length_mm:.0f} by {sole.width_mm:.0f} mm, as the matchers read it"
        strips.append(Strip(title, [picture(name, pixels) for name, pixels in matcher_pictures(sole).items()], 4.6))
    found = " and ".join(f"a {sole.side} sole" for sole in soles)
    return Story(f"{path.name}: {found}, at {scan.dpi:g} dpi.", strips, Capture(soles=tuple(soles)))
