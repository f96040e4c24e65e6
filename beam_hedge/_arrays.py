"""Array helpers shared by the hot paths."""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]

_INTERPRETED_ITEMS = 60_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Kernel:
    """A loop over arrays that runs as plain Python until it has seen enough work to repay compiling it.

    The work of a call is the size of its first argument.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.interpreted = function
        self._items = 0

    @functools.cached_property
    def compiled(self) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, nogil=True)(self.interpreted)
        except RuntimeError:  # No folder can be written, as in some containers.
            return numba.njit(nogil=True)(self.interpreted)

    def __call__(self, *arguments: Any) -> Any:
        self._items += arguments[0].size + 1
        if self._items > _INTERPRETED_ITEMS:
            return self.compiled(*arguments)
        with np.errstate(over="ignore"):
            return self.interpreted(*arguments)


@register_jitable
def mix(key: Any, value: Any) -> Any:
    """Fold a value into a 64-bit hash. Stored models hold these hashes, so this may never change."""
    product = (key ^ value) * _MULTIPLIER
    return product ^ (product >> _HALF)


def hash_text(text: str) -> int:
    """What `mix` makes of each code point in turn, starting from 1."""
    key = 1
    for character in text:
        key = ((key ^ ord(character)) * int(_MULTIPLIER)) & 0xFFFFFFFFFFFFFFFF
        key ^= key >> 32
    return key


def hash_texts(texts: list[str]) -> Array:
    hashes = {text: hash_text(text) for text in set(texts)}
    return np.array([hashes[text] for text in texts], np.uint64)


def offsets_of(lengths: Any) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]).astype(np.int64)


def ranges(starts: Array, ends: Array) -> Array:
    """All of `range(start, end)` for each pair, end to end."""
    offsets = offsets_of(ends - starts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)


@Kernel
def _find(wanted: Array, keys: Array, buckets: Array, shift: np.uint64) -> Array:
    rows = np.full(wanted.size, -1, np.int32)
    for index in range(wanted.size):
        bucket = np.int64(wanted[index] >> shift)
        for row in range(buckets[bucket], buckets[bucket + 1]):
            if keys[row] == wanted[index]:
                rows[index] = row
    return rows


class KeyIndex:
    """Finds hashes in a sorted array in constant time."""

    def __init__(self, keys: Array) -> None:
        bits = max(len(keys), 1).bit_length() + 2
        self._keys = np.array(keys, np.uint64)
        self._shift = np.uint64(64 - bits)
        self._buckets = np.searchsorted(self._keys >> self._shift, np.arange(2**bits + 1, dtype=np.uint64)).astype(
            np.int32
        )

    def find(self, wanted: Array) -> Array:
        """The row of each hash, or -1."""
        rows: Array = _find(wanted.ravel(), self._keys, self._buckets, self._shift)
        return rows.reshape(wanted.shape)
