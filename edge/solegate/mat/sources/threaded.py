"""Reading streams of samples on threads of their own, because a bridge holds only half a second of them."""

from collections.abc import Generator, Iterator, Sequence
from queue import Queue
from threading import Thread

from solegate.mat.stream import Block, Gap

BACKLOG_BLOCKS = 2400  # for each stream: at least 15 s, even if each of the bridge's blocks comes alone


def read_on_threads(streams: Sequence[Iterator[Block | Gap]]) -> Generator[Block | Gap, None, None]:
    """Yield the samples of all the streams as they come, until one of them ends or raises."""
    waiting: Queue[Block | Gap | Exception | None] = Queue(BACKLOG_BLOCKS * len(streams))

    def read(stream: Iterator[Block | Gap]) -> None:
        try:
            for samples in stream:
                waiting.put(samples)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    for stream in streams:
        Thread(target=read, args=(stream,), name="samples", daemon=True).start()
    while samples := waiting.get():
        if isinstance(samples, Exception):
            raise samples
        yield samples
