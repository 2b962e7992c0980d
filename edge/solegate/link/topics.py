"""Where things are published. A guest's name is never part of a topic."""

ANY_UNIT = "_any"  # no unit can have this name


def unit_topic(site: str, unit: str, *levels: str) -> str:
    return "/".join(("solegate", site, unit, *levels))


def roster_topic(site: str, fingerprint: str, *levels: str) -> str:
    """A topic among units with one site key. It lies outside `solegate/#`, so that a server is spared it."""
    return "/".join(("solegate-roster", site, fingerprint, *levels))


def units_topic(site: str, *levels: str) -> str:
    """A topic among all the units of a site, whatever their key. Nothing on it tells who a guest is."""
    return roster_topic(site, "units", *levels)
