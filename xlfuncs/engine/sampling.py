"""Latin hypercubes that are read a slice at a time, so that no digit depends on how the trials are split."""

import hashlib
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from xlfuncs.engine import streams
from xlfuncs.engine.checks import Array
from xlfuncs.engine.distributions.copula import symmetric_root

_FEW_TRIALS = 256  # So short a table might shuffle badly, and each stream can afford its own.
_KEY_BITS = 56
"""How many bits of a key decide its shuffle, so that two streams all but never share one."""
MOST_RANKED_TRIALS, MOST_RANKED_DRAWS = 100_000, 2_000_000


def uniforms(key: str, trials: int, seed: int, start: int, stop: int) -> Array:
    """Return trials `start` up to `stop` of a stream."""
    return uniforms_at(key, trials, seed, slice(start, stop))


def uniforms_at(key: str, trials: int, seed: int, wanted: slice | NDArray[np.intp]) -> Array:
    """Return some trials of a stream, which has one draw in each of `trials` equal slices of 0 to 1.

    All streams share one shuffled table. Each passes through it a few times, at offsets that its key decides.
    """
    if trials <= _FEW_TRIALS:
        return streams.latin_hypercube(key, trials, seed)[wanted]
    shuffled, within = _tables(trials, seed)
    passes = math.ceil(_KEY_BITS / math.log2(trials))
    digest = hashlib.shake_256(f"{seed}:{key.strip().casefold()}".encode(errors="surrogatepass")).digest(8 * passes + 8)
    place, first, *offsets = (np.frombuffer(digest, "<u8") % trials).tolist()
    slices = shuffled[first : first + trials][wanted]
    for offset in offsets:
        slices = shuffled[offset:].take(slices)
    draws: Array = np.add(slices, within[place : place + trials][wanted], dtype=float)
    draws /= trials
    return draws


@lru_cache(1)
def _tables(trials: int, seed: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Return a shuffle of the slices, and places within a slice. Each is there twice, so that an offset wraps round."""
    within = (np.floor(streams.uniform("trials", trials, seed) * 2**23) + 0.5) / 2**23
    shuffled = streams.permutation("trials", trials, seed)
    return np.tile(shuffled.astype(np.int32), 2), np.tile(within.astype(np.float32), 2)


def correlated_uniforms(keys: Sequence[str], matrix: Array, trials: int, seed: int, start: int, stop: int) -> Array:
    """Return a row of draws for each key, where `matrix` is the correlation of their normal scores.

    The streams' scores are mixed, and then ranked, which makes each row a Latin hypercube again (after Iman and
    Conover, 1982). Ranking needs every trial at once, so the longest runs, which gain least from it, go without.
    """
    group = tuple(keys), np.asarray(matrix, float).tobytes(), trials, seed
    if trials > MOST_RANKED_TRIALS or trials * len(keys) > MOST_RANKED_DRAWS:
        mixed: Array = np.clip(special.ndtr(_scores(*group, start, stop)), 2**-53, 1 - 2**-53)
        return mixed
    within = _tables(trials, seed)[1][:trials][start:stop]
    ranked: Array = np.add(_ranks(*group)[:, start:stop], within, dtype=float) / trials
    return ranked


@lru_cache(16)
def _ranks(keys: tuple[str, ...], matrix: bytes, trials: int, seed: int) -> NDArray[np.int32]:
    """Return each trial's rank among its row's correlated scores. `matrix` is given as bytes, to be cached."""
    ranks = np.empty((len(keys), trials), np.int32)
    for row, scores in zip(ranks, _scores(keys, matrix, trials, seed, 0, trials), strict=True):
        row[np.argsort(scores)] = np.arange(trials)
    return ranks


def _scores(keys: tuple[str, ...], matrix: bytes, trials: int, seed: int, start: int, stop: int) -> Array:
    """Return a slice of trials' correlated normal scores. Axes: key, trial."""
    root = symmetric_root(np.frombuffer(matrix).reshape(len(keys), -1))
    scores = np.zeros((len(keys), min(stop, trials) - start))
    # Not a matrix product, whose last digits may depend on the number of trials in it.
    for key, weights in zip(keys, root, strict=True):
        own = special.ndtri(uniforms(key, trials, seed, start, stop))
        for row, weight in zip(scores, weights, strict=True):
            row += weight * own
    return scores


def score_correlation(ranks: Array) -> Array:
    """Return the correlation of normal scores that gives this rank correlation, or as near to it as any does."""
    root = symmetric_root(2 * np.sin(np.pi / 6 * ranks))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root @ root.T
