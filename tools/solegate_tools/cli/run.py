import gc
import logging
import signal
import sys

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()


@app.command()
def run(config: ConfigOption = INSTALLED) -> None:
    """Run the unit, until it is stopped or its replay ends."""
    gc.disable()  # starting makes many objects and no garbage
    from solegate.config import load_config
    from solegate.service import Service

    logging.basicConfig(format="%(message)s", level=logging.INFO)
    sys.setswitchinterval(0.0005)  # or the deciding loop would wait 5 ms for a busy worker after each call into C
    service = Service(load_config(config))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: service.stop())
    service.run(on_ready=_collect_only_new_garbage)


def _collect_only_new_garbage() -> None:
    """A full collection would walk every guest, and hold up a verdict for tens of milliseconds."""
    gc.freeze()
    gc.enable()
