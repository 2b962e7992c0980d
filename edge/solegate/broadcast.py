"""News from one part to the parts that are built on it."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Broadcast(Generic[P]):
    """Calls every subscriber, so that the sender needs to know none of them. Parts subscribe while they are built."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def subscribe(self, listener: Callable[P, object]) -> None:
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[P, object]) -> None:
        self._listeners.remove(listener)

    def send(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in tuple(self._listeners):
            listener(*args, **kwargs)
