"""Send one large value, such as a model, to every step of a chain."""

import dataclasses
import hashlib
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

import apache_beam as beam

Value = TypeVar("Value")
_MOST_LOADED = 4
_loaded: dict[str, Any] = {}


@dataclasses.dataclass(frozen=True)
class Broadcast(Generic[Value]):
    """A value as bytes. Each process unpacks it once, however often Beam sets a DoFn up."""

    key: str
    data: bytes

    @classmethod
    def of(cls, value: Value, key: str | None = None) -> "Broadcast[Value]":
        data = pickle.dumps(value)
        return cls(key or hashlib.sha256(data).hexdigest(), data)

    def value(self) -> Value:
        value: Value | None = _loaded.get(self.key)
        if value is None:
            if len(_loaded) >= _MOST_LOADED:
                _loaded.clear()
            value = _loaded[self.key] = pickle.loads(self.data)
        return value


class _Fused(beam.DoFn):
    def __init__(self, steps: Iterable[beam.DoFn], broadcast: Broadcast[Any]) -> None:
        self._steps, self._broadcast = list(steps), broadcast

    def _through(self, element: Any, steps: Sequence[beam.DoFn]) -> Iterator[Any]:
        for result in steps[0].process(element, self._broadcast):
            yield from self._through(result, steps[1:]) if steps[1:] else [result]

    def process(self, element: Any) -> Iterator[Any]:
        yield from self._through(element, self._steps)


def chain(elements: Any, steps: Mapping[str, beam.DoFn], broadcast: Broadcast[Any]) -> Any:
    """Apply the steps to a PCollection in turn. Each gets the broadcast as a side input."""
    if type(elements.pipeline.runner).__name__ == "DaskRunner":
        # Dask keeps all of a step's results before it starts the next, which for one large gzip is the whole file.
        return elements | "+".join(steps) >> beam.ParDo(_Fused(steps.values(), broadcast))
    side_input = beam.pvalue.AsSingleton(
        elements.pipeline | "Broadcast" >> beam.Create([broadcast]).with_output_types(Any)
    )
    for label, step in steps.items():
        elements = elements | label >> beam.ParDo(step, side_input)
    return elements
