"""Where samples come from: the bridge over SPI or USB, the two bridges of a lane, or a recording."""

from solegate.mat.settings import MatSettings
from solegate.mat.stream import Source


def open_source(settings: MatSettings) -> Source:
    """Make the source of samples that the settings name. No device is touched until it is read."""
    if settings.source == "replay":
        from solegate.mat.sources.replay import Replay

        assert settings.path is not None
        return Replay(settings.path, settings.geometry, settings.speed, settings.pairs)

    if settings.second_pair:
        from solegate.mat.sources.two_bridges import TwoBridges

        return TwoBridges(settings)

    from solegate.mat.sources.bridge import Bridge

    return Bridge(settings)
