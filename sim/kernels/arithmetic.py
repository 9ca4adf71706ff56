"""Floating-point arithmetic that gives the same bits on every machine.

IEEE 754 fixes the result of `+`, `-`, `*`, `/` and a square root, and of nothing else. A library
may add in any order, fuse a multiplication with an addition, or approximate `exp` in its own way,
and numpy and BLAS choose by the processor. So whatever decides a game or a tally uses only those
five operations, in a stated order: element by element, in a kernel without `fastmath`, or here.
"""

from math import pi, prod, sqrt
from typing import Any

import numpy as np

from .compiled import inline, kernel

_BLOCK, _LANES = 128, 8  # Each block of a pairwise sum is added in this many interleaved parts.
_SQUARINGS, _EXP_TERMS = 8, 11
_HALVINGS, _ARCTANH_TERMS = 3, 11
_ERF_TERMS = 120
# Past these arguments, each function is 1 to double precision.
_TANH_REACH, _ERF_REACH = 20.0, 6.0


def total(values: np.ndarray, axis: int | None = None) -> Any:
    """The sum in the values' own precision, added from first to last."""
    return np.cumsum(values, axis).take(-1, axis)


def pairwise_total(values: np.ndarray) -> Any:
    """The sum along the last axis, of eight or more values, by pairwise summation."""
    if (size := values.shape[-1]) > _BLOCK:
        half = size // 2 // _LANES * _LANES
        return pairwise_total(values[..., :half]) + pairwise_total(values[..., half:])
    whole, rest = np.split(values, [size // _LANES * _LANES], -1)
    sums = total(whole.reshape(*values.shape[:-1], -1, _LANES), -2)
    while sums.shape[-1] > 1:
        sums = sums[..., ::2] + sums[..., 1::2]
    return total(np.concatenate([sums, rest], -1), -1)


@kernel
def _multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    product = np.zeros((len(left), right.shape[1]))
    for i in range(len(left)):
        for k in range(len(right)):
            sums, factor, row = product[i], left[i, k], right[k]
            for j in range(len(sums)):
                sums[j] += factor * row[j]
    return product


def dot(left: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Each array's last axis times the next one's first, in double precision and in order."""
    for right in others:
        shape, inner = (*left.shape[:-1], *right.shape[1:]), len(right)
        flat = left.reshape(prod(left.shape[:-1]), inner), right.reshape(inner, -1)
        left = _multiply(*(np.array(matrix, float, order="C") for matrix in flat)).reshape(shape)
    return left


@inline
def _exp(x: float) -> float:
    """The Taylor series of a small fraction of x, squared again and again."""
    small, power = x / (1 << _SQUARINGS), 1.0
    for term in range(_EXP_TERMS):
        power = 1 + power * (small * (1 / (_EXP_TERMS - term)))
    for _ in range(_SQUARINGS):
        power *= power
    return power


@kernel
def exp(values: np.ndarray) -> np.ndarray:
    """The exponential of a row of numbers from -40 to 40, to 12 digits."""
    out = np.empty(len(values))
    for i in range(len(values)):
        out[i] = _exp(values[i])
    return out


@kernel
def tanh(values: np.ndarray) -> np.ndarray:
    """The hyperbolic tangent of a row of numbers, to 12 decimal places."""
    out = np.empty(len(values))
    for i in range(len(values)):
        growth = _exp(2 * max(min(values[i], _TANH_REACH), -_TANH_REACH))
        out[i] = (growth - 1) / (growth + 1)
    return out


@kernel
def arctanh(values: np.ndarray) -> np.ndarray:
    """The inverse of `tanh`, for a row of numbers from -0.99 to 0.99, to 10 decimal places."""
    out = np.empty(len(values))
    for i in range(len(values)):
        # The half-angle formula, on a fraction, brings the argument to where the series is quick.
        top, bottom = np.float64(values[i]), 1.0
        for _ in range(_HALVINGS):
            bottom += np.sqrt(bottom * bottom - top * top)
        x, series = top / bottom, 0.0
        for term in range(_ARCTANH_TERMS):
            series = series * (x * x) + 1 / (2 * (_ARCTANH_TERMS - term) - 1)
        out[i] = (1 << _HALVINGS) * x * series
    return out


def erf(values: np.ndarray) -> np.ndarray:
    """The error function, to 12 decimal places, by a series whose terms are all of one sign."""
    x, series = values.clip(-_ERF_REACH, _ERF_REACH).astype(float).ravel(), 1.0
    for term in range(_ERF_TERMS, 0, -1):
        series = 1 + series * (2 * x * x) / (2 * term + 1)
    return (2 / sqrt(pi) * x * exp(-x * x) * series).clip(-1, 1).reshape(values.shape)
