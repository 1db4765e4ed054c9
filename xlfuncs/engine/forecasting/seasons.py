"""Detect the length of the season in a history that has no dates, by Bayes factors."""

import numpy as np

from xlfuncs.engine.checks import Array
from xlfuncs.engine.forecasting.auto.intermittent import is_intermittent

_CALENDAR_LOG_ODDS = {12: 0.0, 4: -1.5, 7: -2.5, 52: -2.5}
"""The log prior odds of the calendar's seasons, against none."""
_OTHER_LOG_ODDS = -9.0
"""The same for any other lag at which the autocorrelation peaks."""
_NO_SEASON_LOG_ODDS = 0.5
"""What a season's posterior log odds must beat."""
_RECENT = 1500
"""Only this many of the latest periods are looked at, which bounds the time."""
# A grid of seasons to average over: their strength against the noise, and how fast their harmonics fall off.
_STRENGTH, _DECAY = (grid.reshape(-1, 1) for grid in np.meshgrid(4.0 ** np.arange(8), [0, 1, 2, 4]))
_FEWEST_VALUES, _FEWEST_CYCLES = 8, 1.6
"""With fewer values, or fewer cycles of it, a season cannot be told from noise."""


def detect(history: Array) -> int:
    """Return the season with the best odds, or 1."""
    history = history[-_RECENT:]
    time, seen = np.arange(len(history)), np.flatnonzero(~np.isnan(history))
    if len(seen) < _FEWEST_VALUES or np.ptp(history[seen]) == 0:
        return 1
    values = np.interp(time, seen, history[seen] / np.abs(history[seen]).max())
    values = np.log(values) if values.min() > 0 else values
    sparse = is_intermittent(history[np.argmax(np.abs(history) > 0) :], 1)
    if sparse:  # Every amount among zeros would pass for a wild value, so ranks take the place of clipping.
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        values = (counts.cumsum() - counts / 2)[places] / len(values)
    centered = time - time.mean()
    values = values - values.mean() - centered * (centered @ values) / (centered @ centered)
    if np.abs(values).max() < 1e-9:
        return 1
    priors = dict.fromkeys(_peaks(values), _OTHER_LOG_ODDS) | _CALENDAR_LOG_ODDS
    odds = {
        season: prior + _log_odds(values, season, clip=not sparse)
        for season, prior in priors.items()
        if _FEWEST_CYCLES * season < len(time)
    }
    odds = {1: _NO_SEASON_LOG_ODDS} | odds
    return max(odds, key=odds.__getitem__)


def _peaks(values: Array) -> list[int]:
    """Return the lags of the two highest peaks in the autocovariance of the series, and in that of its changes."""
    peaks: list[int] = []
    for series in values, np.diff(values):
        autocovariance = np.fft.irfft(np.abs(np.fft.rfft(series, 2 * len(series))) ** 2)[: len(series) // 2 + 1]
        lags = (
            np.flatnonzero((autocovariance[1:-1] > autocovariance[:-2]) & (autocovariance[1:-1] >= autocovariance[2:]))
            + 1
        )
        peaks += lags[np.argsort(-autocovariance[lags], kind="stable")[:2]].tolist()
    return peaks


def _log_odds(values: Array, season: int, clip: bool) -> float:
    """Return the log Bayes factor for a fixed season against none, with first-order autoregressive noise."""
    phase = np.arange(len(values)) % season
    if clip and (cycles := len(values) // season) >= 3:  # One wild value must neither make a season nor hide one.
        typical = np.sort(values[: cycles * season].reshape(cycles, season), axis=0)[cycles // 2][phase]
        limit = 4 * np.sort(np.abs(values - typical))[9 * len(values) // 10]
        values = np.clip(values, typical - limit, typical + limit)
    noise = values - (np.bincount(phase, values) / np.bincount(phase))[phase]
    autocorrelation = min(max(float(noise[1:] @ noise[:-1] / (noise @ noise + 1e-18)) + 4 / len(values), 0), 1)
    innovations, phase = values[1:] - autocorrelation * values[:-1], phase[1:]
    innovations -= innovations.mean()

    counts = np.bincount(phase)
    means = np.bincount(phase, innovations) / counts
    harmonic = np.arange(1, season // 2 + 1)
    terms = np.where(2 * harmonic == season, 1, 2)
    power = terms * np.abs(np.fft.rfft(means)[1:]) ** 2
    explained = power / (power.sum() + 1e-300) * (counts @ means**2) / (innovations @ innovations + 1e-18)
    strength = _STRENGTH / harmonic**_DECAY
    left = np.maximum(1 - (strength / (1 + strength)) @ explained, 1e-12)
    evidence = -np.log1p(strength) @ terms / 2 - (len(innovations) - 2) / 2 * np.log(left)
    return float(np.logaddexp.reduce(evidence) - np.log(len(evidence)))
