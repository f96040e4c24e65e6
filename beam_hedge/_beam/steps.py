"""The DoFns of annotation. A batch passes down one fused chain, and is never shuffled."""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam

from beam_hedge._annotation.settings import Settings
from beam_hedge._annotation.stages import STAGES, Batch
from beam_hedge._beam.broadcast import Broadcast
from beam_hedge._job.output import Writer
from beam_hedge._job.shards import Shard, read_shard
from beam_hedge._readers.options import ReadOptions


class _BatchCoder(beam.coders.PickleCoder):
    """Beam samples the sizes of elements by encoding them, which for a batch costs as much as tagging it."""

    def _create_impl(self) -> Any:
        return beam.coders.coder_impl.CallbackCoderImpl(
            pickle.dumps, pickle.loads, lambda batch: sum(len(document.text) for document in batch.documents)
        )


beam.coders.registry.register_coder(Batch, _BatchCoder)


class Read(beam.DoFn):
    """Shards in, batches out."""

    def __init__(self, options: ReadOptions, batch_bytes: int, limit: int | None, writer: Writer) -> None:
        self._options, self._batch_bytes, self._limit, self._writer = options, batch_bytes, limit, writer

    def process(self, shard: Shard, broadcast: Broadcast[Settings]) -> Iterator[Batch]:
        yield from read_shard(shard, self._options, self._batch_bytes, self._writer.report_failure, self._limit)


class Stage(beam.DoFn):
    """Batches in, the same batches out, one step further."""

    def __init__(self, step: Callable[[Batch, Settings], None]) -> None:
        self._step = step

    def process(self, batch: Batch, broadcast: Broadcast[Settings]) -> Iterator[Batch]:
        self._step(batch, broadcast.value())
        yield batch


class WriteParts(beam.DoFn):
    """Annotated batches in, the ids of their commits out."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def process(self, batch: Batch, broadcast: Broadcast[Settings]) -> Iterator[str]:
        yield self._writer.write(batch, broadcast.value())


def stages() -> dict[str, beam.DoFn]:
    return {label: Stage(step) for label, step in STAGES.items()}
