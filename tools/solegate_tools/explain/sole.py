"""The stages of a scan: finding the soles, and what each matcher reads in them."""

from pathlib import Path

from solegate.errors import PoorCapture, SolegateError
from solegate.sole.pictures import matcher_pictures
from solegate.sole.resolution import doubt_about
from solegate.sole.scan import pages_in, read_scan
from solegate.sole.soles import find_soles
from solegate_tools.dataset.captures import Capture
from solegate_tools.explain.sheet import Panel, Story, Strip, picture


def explain_scan(path: Path, dpi: float | None, page: int = 1) -> Story:
    if page > (pages := pages_in(path)):
        raise SolegateError(f"{path} has no page {page}. Give --page a number up to {pages}.")
    scan = read_scan(path, dpi, page)
    name = f"{path.name}, page {page} of {pages}" if pages > 1 else path.name
    stages: list[Panel] = []
    try:
        soles = find_soles(scan, lambda title, pixels: stages.append(picture(title, pixels.copy())))
    except PoorCapture as refusal:
        strips = [Strip("Finding the soles", stages, 4)] if stages else []
        return Story(f"{name}: refused as {refusal.reason}. {refusal} {doubt_about(scan)}".strip(), strips)
    strips = [Strip("Finding the soles", stages, 4)]
    for sole in soles:
        title = f"The {sole.side} foot, {sole.length_mm:.0f} by {sole.width_mm:.0f} mm, as the matchers read it"
        strips.append(Strip(title, [picture(name, pixels) for name, pixels in matcher_pictures(sole).items()], 4.6))
    found = " and ".join(f"a {sole.side} sole" for sole in soles)
    headline = f"{name}: {found}, at {scan.scanned_dpi:g} dpi. {doubt_about(scan)}".strip()
    return Story(headline, strips, Capture(soles=tuple(soles)))
