import gc
import logging
import signal
import sys
import time

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()
SLOW_COLLECTION_S = 0.002


@app.command()
def run(config: ConfigOption = INSTALLED) -> None:
    """Run the unit, until it is stopped or its replay ends."""
    gc.disable()  # starting makes many objects and no garbage
    from solegate.config import load_config
    from solegate.runtime.log_file import DiscreetFormatter, keeping_a_log

    (to_stderr := logging.StreamHandler()).setFormatter(DiscreetFormatter())
    logging.basicConfig(handlers=[to_stderr], level=logging.INFO)
    sys.setswitchinterval(0.0005)  # or the deciding loop would wait 5 ms for a busy worker after each call into C
    settings = load_config(config)
    with keeping_a_log(settings.state_dir):
        from solegate.service import Service

        service = Service(settings)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: service.stop())
        service.run(on_ready=_collect_only_new_garbage)


def _collect_only_new_garbage() -> None:
    """Keep the guests out of garbage collection. To walk them all would hold up a verdict for tens of milliseconds."""
    began_at = 0.0

    def freeze_if_slow(phase: str, info: dict[str, int]) -> None:
        nonlocal began_at
        if phase == "start":
            began_at = time.thread_time()
        elif info["generation"] == 2 and time.thread_time() - began_at > SLOW_COLLECTION_S:
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_if_slow)
    gc.set_threshold(700, 5, 1)
    gc.enable()
