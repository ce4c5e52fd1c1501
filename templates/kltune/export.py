#!/usr/bin/env python3
"""Tunes one captured launch in Kernel Tuner. Written by `kltune export`, and yours to edit.

It needs `pip install kernel_tuner cuda-bindings`. `kltune import` turns its results into wisdom.
"""

from __future__ import annotations

import argparse
import ctypes
import gzip
import json
import math
import os
import random
import struct
import sys
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import kernel_tuner
import numpy as np
from constraint import Constraint
from cuda.bindings import driver, nvrtc
from kernel_tuner.backends import nvcuda
from kernel_tuner.file_utils import get_t4_results
from kernel_tuner.observers.observer import BenchmarkObserver
from kernel_tuner.util import NpEncoder, RuntimeFailedConfig
from kernel_tuner.utils.nvcuda import cuda_error_check, find_cuda_home

Config = dict[str, Any]


def customize(tuning: dict[str, Any]) -> None:
    """Changes the arguments of kernel_tuner.tune_kernel. To tune for energy:

    from kernel_tuner.observers.nvml import NVMLObserver
    tuning["observers"].append(NVMLObserver(["nvml_energy"], device=tuning["device"]))
    tuning.update(objective="nvml_energy", objective_higher_is_better=False)
    """


# ---- The kernel and its space

KEY = ${key}
PROBLEM_SIZE = ${problem_size}
SOURCE_HASH: str | None = ${source_hash}
FUNCTION = ${function}
SIGNATURE: str | None = ${signature}
OPTIONS: list[str] = [${options}]
device = SimpleNamespace()  # the attributes of the GPU, once it is open


def tunables() -> dict[str, list[Any]]:
    return {${tunables}}


def defaults() -> Config:
    return {${defaults}}


def restrictions() -> list[Callable[[Config], Any]]:
    return [${restrictions}]


def macros(p: Config) -> dict[str, Any]:
    return {${macros}}


def template_arguments(p: Config) -> list[Any]:
    return [${template_arguments}]


def attributes(p: Config) -> dict[str, Any]:
    return {${attributes}}


def block_size(p: Config) -> list[Any]:
    return [${block_size}]


def grid_size(p: Config, block: list[int]) -> list[Any]:
    return [${grid_size}]


def shared_memory(p: Config, block: list[int]) -> Any:
    return ${shared_memory}


# ---- The captured launch


class Region(NamedTuple):
    """Memory that one or more arguments point into."""

    size: int
    misalignment: int
    input: str
    reference: str | None  # None where the launch changed nothing


class Buffer(NamedTuple):
    region: int
    offset: int
    size: int
    element: str | None  # a floating-point type; all else is compared exactly


DATA_FOLDER = ${data_folder}
REGIONS: list[Region] = [${regions}]
ARGUMENTS: list[tuple[str, Buffer | bytes]] = [${arguments}]
SCRATCH: list[str] = [${scratch}]
SYMBOLS: dict[str, tuple[str, int]] = {${symbols}}
ATOL: float | None = ${atol}
RTOL: float | None = ${rtol}
DEVICE_ATTRIBUTES = [${device_attributes}]


${arithmetic}

${verification}

${tuning}

# ---- The code. A configuration's macros go between these two.

BEFORE_MACROS = ${before_macros}
AFTER_MACROS = ${after_macros}

SOURCES = {${sources}}

# For the standard headers, which NVRTC lacks.
STAND_INS = {${stand_ins}}

if __name__ == "__main__":
    main()
