"""Where things are published. A guest's name is never part of a topic."""


def unit_topic(site: str, unit: str, *levels: str) -> str:
    return "/".join(("solegate", site, unit, *levels))


def roster_topic(site: str, fingerprint: str, *levels: str) -> str:
    """Outside `solegate/#`, so that a server is spared it. Units with different site keys never meet here."""
    return "/".join(("solegate-roster", site, fingerprint, *levels))
