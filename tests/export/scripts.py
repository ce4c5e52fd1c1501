"""Runs exported scripts in the real Kernel Tuner, on fake_gpu.py, and imports their results."""

import gzip
import io
import json
import os
import runpy
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from fake_gpu import FakeGpu, Launch

COUNT = 1000
BEFORE = np.linspace(1, 2, COUNT + 8, dtype=np.float32)
HOSTILE = '"""\'); raise SystemExit(9) # ${key} \\N{x} é\x01\\'
SOURCE = """#include <stdint.h>
#include <limits>
#include "embedded:sub/pair.h"
namespace table { __constant__ float factors[2]; }
static_assert(ITEMS != 3, "does not compile");
template <typename T, int items>
__global__ void scale(Pair pair, T *data, const T *same, const int *absent) {
    static_assert(sizeof(BAKED) == 4 && FAST == true, "");
    data[threadIdx.x] = same[items] * table::factors[0] + pair.b * BAKED + (int64_t)STEP;
}
"""


def op(name: str, *operands: Any) -> dict[str, Any]:
    return {"operator": name, "operands": operands}


THREADS, ITEMS = op("parameter", "threads"), op("parameter", "ITEMS")


def write_capture() -> dict[str, Any]:
    """In place, on the first COUNT elements of a region that two arguments point into."""
    Path("before.bin").write_bytes(BEFORE.tobytes())
    after = np.concatenate([3 * BEFORE[:COUNT], BEFORE[COUNT:]])
    Path("after.bin.gz").write_bytes(gzip.compress(after.tobytes()))
    Path("factors.bin").write_bytes(np.array([3, 4, 5], np.float32).tobytes())
    region = {"kind": "array", "type": "float *", "region": 0, "misalignment": 20}
    region |= {"file": "before.bin", "reference_file": "after.bin.gz"}
    return {
        "key": "scale_f32",
        "problem_size": [COUNT],
        "source_hash": "0123",
        "config_space": {
            "parameters": [
                {"name": "threads", "values": [32, 64, 1024]},
                {"name": "ITEMS", "values": [1, 2, 3, 4]},
                {"name": "FAST", "values": [True]},
            ],
            # Python's own remainder would keep nothing but ITEMS = 4.
            "restrictions": [op("<=", op("%", op("-", ITEMS), 4), 0), op("/", 64, THREADS)],
        },
        "kernel": {
            "name": "scale",
            "source_name": "embedded:scale.cu",
            "source": SOURCE,
            "includes": [{"file": "embedded:sub/pair.h", "content": "struct Pair { int a, b; };"}],
            "compile_flags": ["-DSTEP=7", "--use_fast_math"],
            "template_args": ["float", ITEMS],
            "defines": {
                "ITEMS": ITEMS,
                "FAST": op("parameter", "FAST"),
                "BAKED": op("float32", -0.5),
            },
            "attributes": {"cache_config": 2, "shared_memory_carveout": 0},
            "block_size": [op("/", THREADS, 2), 2],
            "grid_divisor": [op("*", THREADS, ITEMS)],
            "shared_memory": op(
                "*", op("block_size", 0), op("*", 64, op("device_attribute", "WARP_SIZE"))
            ),
        },
        "symbols": [{"name": "table::factors", "file": "factors.bin"}],
        "arguments": [
            {"name": "pair", "kind": "scalar", "type": "Pair", "data": [5, 0, 0, 0, 6, 0, 0, 0]},
            {"name": "data", "size": 4 * COUNT} | region,
            {"name": "same", "size": 4 * COUNT, "offset": 32} | region,
            {"name": "absent", "kind": "scalar", "type": "const int *", "data": [0] * 8},
        ],
    }


def scale(launch: Launch) -> float:
    """Larger tiles are faster, and the largest is wrong."""
    data = launch.buffer(1, np.float32, COUNT)
    data *= launch.function.symbols["_ZN5table7factorsE"].view(np.float32)[0]
    data[0] *= 1.01 if launch.grid[0] == 4 else 1.00001
    return launch.grid[0] + 1 / launch.block[0]


def run(program: str, *arguments: str, status: int = 0) -> str:
    command = [os.environ.get(program, program), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def tune(kernel: Callable[[Launch], float], *flags: str) -> list[Launch]:
    argv = patch.object(sys, "argv", ["tune.py", "--iterations=1", *flags])
    with FakeGpu(kernel) as gpu, argv, redirect_stdout(io.StringIO()):
        runpy.run_path("tune.py", run_name="__main__")
    return gpu.launches


def cache() -> Any:
    return json.loads(Path("tune.cache.json").read_text())["cache"]


def only(*configs: dict[str, Any]) -> str:
    Path("configs").write_text("".join(json.dumps(config) + "\r\n\n" for config in configs))
    return "--configs=configs"


def wisdom(folder: str) -> list[Any]:
    return [json.loads(line) for line in next(Path(folder).iterdir()).read_text().splitlines()]


class Scripts(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="kl export ")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.capture = write_capture()

    def export(self, status: int = 0) -> str:
        Path("capture.json").write_text(json.dumps(self.capture))
        return run("KLTUNE", "export", "capture.json", "-o", "tune.py", status=status)

    def assert_same_kernel(self, launch: Launch, capture: str, config: str) -> None:
        self.assertEqual(launch.function.ptx.strip(), run("COMPILE", capture, config).strip())

    def test_round_trip_passes_over_the_fastest_which_is_wrong(self) -> None:
        self.export()
        tune(scale, "--t4=t4.json")
        failures = {
            key: entry["__error__"] for key, entry in cache().items() if "__error__" in entry
        }
        self.assertEqual(len(cache()), 8)
        self.assertEqual(
            failures,
            {
                "32,3,1": "CompilationFailedConfig",
                "64,3,1": "CompilationFailedConfig",
                "64,4,1": "RuntimeFailedConfig",
            },
        )
        for name in ("tune.cache.json", "t4.json"):
            run("KLTUNE", "import", name, "-o", name + ".out")
            header, record = wisdom(name + ".out")
            self.assertEqual(header["key"], "scale_f32")
            self.assertEqual(header["tunable_parameters"], ["threads", "ITEMS", "FAST"])
            self.assertEqual(record["config"], [64, 2, 1])
            self.assertEqual(record["problem_size"][0], COUNT)
            self.assertEqual(record["source_hash"], "0123")
            self.assertEqual(record["environment"]["device_name"], "Fake GPU")
            self.assertEqual(record["environment"]["compute_capability"], 90)
        self.assertEqual(tune(scale), [], "a second run resumes from the cache")

    def test_a_launch_is_the_captured_one(self) -> None:
        def inspect(launch: Launch) -> float:
            data, same = (int(launch.argument(i, np.uint64)[0]) for i in (1, 2))
            self.assertEqual((data % 256, same - data), (20, 32))
            self.assertEqual(list(launch.argument(0, np.int32, 2)), [5, 6])
            self.assertEqual(launch.argument(3, np.uint64)[0], 0)
            return scale(launch)

        self.export()
        launch = tune(inspect, only({"threads": 64, "ITEMS": 2}))[-1]
        self.assertEqual(launch[1:4], ((8, 1, 1), (32, 2, 1), 65536))
        self.assertEqual(sorted(launch.function.attributes.values()), [0, 2, 65536])
        self.assert_same_kernel(launch, "capture.json", "threads=64, ITEMS=2")

    def test_an_example_compiles_to_the_same_kernel(self) -> None:
        def kernel(_: Launch) -> float:
            return 1.0

        fake = {"LD_LIBRARY_PATH": os.environ["FAKE_CUDA"], "KERNEL_LAUNCHER_CACHE": "off"}
        environment = os.environ | fake | {"KERNEL_LAUNCHER_CAPTURE": "*"}
        command = [os.environ["CONVOLUTION"], "64", "64"]
        subprocess.run(command, env=environment, capture_output=True, check=False)
        run("KLTUNE", "export", "convolution_64x64.json", "-o", "tune.py")
        with self.assertRaisesRegex(SystemExit, "does nothing would pass"):
            tune(kernel)
        launch = tune(kernel, "--no-verify", only({"ROWS": 2}))[-1]
        self.assert_same_kernel(launch, "convolution_64x64.json", "ROWS=2")
        run("KLTUNE", "import", "tune.cache.json", "-o", "out")
        self.assertIs(wisdom("out")[1]["verified"], False)

    def test_a_write_past_the_end_is_wrong(self) -> None:
        def overrun(launch: Launch) -> float:
            launch.buffer(2, np.float32, COUNT + 1)[COUNT] = 0
            return scale(launch)

        self.export()
        with self.assertRaisesRegex(SystemExit, "no configuration ran correctly"):
            tune(overrun, only({}))
        self.assertIn("none of its 1", run("KLTUNE", "import", "tune.cache.json", status=1))

    def test_strategies_keep_to_the_budget(self) -> None:
        self.export()
        for strategy in ("brute_force", "random_sample"):
            tune(scale, f"--strategy={strategy}", "--evaluations=4", "--seed=1", "--rtol=0.1")
            self.assertEqual(len(cache()), 4)
            self.assertNotIn("RuntimeFailedConfig", json.dumps(cache()))
            os.remove("tune.cache.json")

    def test_hostile_text_stays_text(self) -> None:
        text = f'{HOSTILE}\n""""\n\f\\\n{HOSTILE}"'
        self.capture["key"] = HOSTILE
        self.capture["config_space"]["parameters"][2]["values"] = [HOSTILE]
        self.capture["kernel"]["includes"][0]["content"] = text
        self.capture["kernel"]["source"] = list(b"// \xff\xfe\n")
        self.export()
        script = runpy.run_path("tune.py")
        self.assertEqual(script["KEY"], HOSTILE)
        self.assertEqual(script["tunables"]()["FAST"], [HOSTILE])
        self.assertEqual(script["SOURCES"]["embedded:sub/pair.h"], text)
        self.assertEqual(
            script["encoded"](script["SOURCES"]["embedded:scale.cu"]), b"// \xff\xfe\n"
        )

    def test_what_cannot_be_expressed_is_named(self) -> None:
        self.capture["config_space"]["parameters"].append({"name": "time", "values": [1]})
        self.capture["kernel"] |= {"cooperative": True, "cluster_size": [2], "block_size": ["auto"]}
        message = self.export(status=1)
        for name in ("cooperative", "cluster_size", "block_size auto", "tunable named 'time'"):
            self.assertIn(name, message)
        self.assertFalse(Path("tune.py").exists())

    def test_the_capture_checks_an_import(self) -> None:
        self.export()
        entries = {
            str(i): {"threads": threads, "ITEMS": items, "FAST": 1, "time": i + 1} | more
            for i, (threads, items, more) in enumerate(
                [(48, 1, {}), (1024, 1, {}), (64, 1, {"source_hash": "old"}), (32, 2, {})]
            )
        }
        about = {"device_name": "A", "kernel_name": "scale<float>", "problem_size": COUNT}
        results = about | {"tune_params_keys": ["ITEMS", "threads", "FAST"], "cache": entries}
        command = ("KLTUNE", "import", "other.json", "--capture=capture.json", "--cc=80")
        for wrong, words in (({"problem_size": 7}, "size 7"), ({"kernel_name": "k"}, "kernel 'k'")):
            Path("other.json").write_text(json.dumps(results | wrong))
            self.assertIn(words, run(*command, status=1))
        Path("other.json").write_text(json.dumps(results))
        run(*command, "-o", "out")
        header, record = wisdom("out")
        self.assertEqual(
            (header["key"], json.dumps(record["config"])), ("scale_f32", "[32, 2, true]")
        )


if __name__ == "__main__":
    unittest.main()
