"""Stands in for the GPU below Kernel Tuner's backend. NVRTC is real, and a kernel is Python."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from cuda.bindings import driver, runtime

ATTRIBUTES = {
    "MAX_BLOCK_DIM_Z": 64,
    "MAX_GRID_DIM_X": 2**31 - 1,
    "MAX_GRID_DIM_Y": 65535,
    "MAX_GRID_DIM_Z": 65535,
    "MAX_SHARED_MEMORY_PER_BLOCK": 48 << 10,
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": 227 << 10,
    "MAX_THREADS_PER_MULTIPROCESSOR": 2048,
    "WARP_SIZE": 32,
    "cudaDevAttrComputeCapabilityMajor": 9,
    "cudaDevAttrComputeCapabilityMinor": 0,
}


def array_at(address: int, dtype: Any, count: int) -> Any:
    size = np.dtype(dtype).itemsize * count
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype)


class Function(NamedTuple):
    ptx: str
    name: str
    attributes: dict[str, int]
    symbols: dict[str, Any]


class Launch(NamedTuple):
    function: Function
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_memory: int
    parameters: int

    def argument(self, index: int, dtype: Any, count: int = 1) -> Any:
        return array_at(int(array_at(self.parameters, np.uint64, index + 1)[index]), dtype, count)

    def buffer(self, index: int, dtype: Any, count: int) -> Any:
        return array_at(int(self.argument(index, np.uint64)[0]), dtype, count)


class FakeGpu(ExitStack):
    """`kernel` does a launch's work, and returns its time."""

    def __init__(self, kernel: Callable[[Launch], float]) -> None:
        super().__init__()
        self.kernel = kernel
        self.time = 0.0
        self.memory: list[Any] = []
        self.launches: list[Launch] = []
        properties = SimpleNamespace(uuid=SimpleNamespace(bytes=bytes(16)), name=b"Fake GPU")
        calls: dict[str, Callable[..., Any]] = {
            "cuDeviceGetAttribute": self.attribute,
            "cudaDeviceGetAttribute": self.attribute,
            "cudaGetDeviceProperties": lambda _: properties,
            "cudaDeviceGetPCIBusId": lambda *_: b"0\0",
            "cuMemAlloc": self.allocate,
            "cuMemcpyHtoD": lambda to, data, n: ctypes.memmove(int(to), data.ctypes.data, n),
            "cuMemcpyDtoH": lambda to, data, n: ctypes.memmove(to.ctypes.data, int(data), n),
            "cuModuleLoadData": lambda ptx: Function(ptx.item().decode(), "", {}, {}),
            "cuModuleGetFunction": lambda module, name: module._replace(name=name.decode()),
            "cuModuleGetGlobal": self.symbol,
            "cuFuncSetAttribute": lambda f, key, value: f.attributes.update({key.name: value}),
            "cuFuncSetCacheConfig": lambda f, value: f.attributes.update(cache=int(value)),
            "cuLaunchKernel": self.launch,
            "cudaEventElapsedTime": lambda *_: self.time,
        }
        for name in ("DeviceGet", "DevicePrimaryCtxRetain", "StreamCreate", "EventCreate"):
            calls["cu" + name] = lambda *_: 0
        calls["cuFuncGetAttribute"] = lambda *_: 32
        for name, call in calls.items():
            self.replace(name, call, has_result=not name.startswith(("cuMemcpy", "cuFuncSet")))
        for name in ("cuInit", "cuCtxSetCurrent"):
            self.replace(name, lambda *_: None, has_result=False)
        for name in ("cudaEventRecord", "cudaEventQuery", "cudaDeviceSynchronize"):
            self.replace(name, lambda *_: None, has_result=False)

    def replace(self, name: str, call: Callable[..., Any], has_result: bool) -> None:
        is_runtime = name.startswith("cuda")
        success = runtime.cudaError_t.cudaSuccess if is_runtime else driver.CUresult.CUDA_SUCCESS

        def function(*arguments: Any) -> tuple[Any, ...]:
            result = call(*arguments)
            return (success, *(result if type(result) is tuple else [result] * has_result))

        self.enter_context(patch.object(runtime if is_runtime else driver, name, function))

    def attribute(self, attribute: Any, _: int) -> int:
        return ATTRIBUTES.get(attribute.name.removeprefix("CU_DEVICE_ATTRIBUTE_"), 1024)

    def allocate(self, size: int) -> int:
        self.memory.append(np.zeros(size + 256, np.uint8))
        return int(self.memory[-1].ctypes.data + 255) // 256 * 256

    def symbol(self, module: Function, name: bytes) -> tuple[int, int]:
        size = int(module.ptx.split(f" {name.decode()}[")[1].split("]")[0])
        value = module.symbols[name.decode()] = np.zeros(size, np.uint8)
        return value.ctypes.data, size

    def launch(self, function: Function, *rest: Any) -> tuple[()]:
        self.launches.append(Launch(function, rest[:3], rest[3:6], rest[6], rest[8]))
        self.time = self.kernel(self.launches[-1])
        return ()
