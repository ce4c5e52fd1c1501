# ---- Kernel Tuner


def checked(result: tuple[Any, ...]) -> Any:
    cuda_error_check(result[0])
    return result[1:]


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def load_nvrtc_builtins() -> None:
    """NVRTC asks for this library by name, and would not look beside itself."""
    major, minor = checked(nvrtc.nvrtcVersion())
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines()
    for library in {line[line.index("/") :] for line in maps if "/libnvrtc.so" in line}:
        builtins = Path(library).with_name(f"libnvrtc-builtins.so.{major}.{minor}")
        if builtins.exists():
            ctypes.CDLL(str(builtins))


def searched_values() -> dict[str, list[Any]]:
    """With 1 for True: Kernel Tuner indexes arrays by value, and to numpy a bool is a mask."""
    return {n: [int(v) if isinstance(v, bool) else v for v in vs] for n, vs in tunables().items()}


def own_values(params: Config) -> Config:
    return {name: values[values.index(params[name])] for name, values in tunables().items()}


def program_text(p: Config) -> str:
    lines = [f"#define {name} {code_of(value)}" for name, value in macros(p).items()]
    ends = ["/**/\n" if line.endswith("\\") else "\n" for line in lines]
    return BEFORE_MACROS + "".join(map(add, lines, ends)) + AFTER_MACROS


def kernel_name(p: Config) -> str:
    arguments = ", ".join(map(code_of, template_arguments(p)))
    name = f"&{FUNCTION}< {arguments} >" if arguments else f"&{FUNCTION}"
    return f"static_cast<void (*)({SIGNATURE})>({name})" if SIGNATURE else name


def compiler_options() -> list[str]:
    options = list(OPTIONS)
    if not any(option.startswith(("-std", "--std")) for option in options):
        options.append("--std=c++17")
    if not any(option.startswith(("-default-device", "--device-as-default")) for option in options):
        options.append("--device-as-default-execution-space")
    include = Path(find_cuda_home() or "/usr/local/cuda", "include")
    return options + [f"-I{folder}" for folder in (include, include / "cccl") if folder.is_dir()]


def fits_device(p: Config) -> bool:
    x, y, z = block = block_size(p)
    return bool(
        0 < x <= device.max_block_dim_x
        and 0 < y <= device.max_block_dim_y
        and 0 < z <= device.max_block_dim_z
        and x * y * z <= device.max_threads_per_block
        and 0 <= shared_memory(p, block) <= device.max_shared_memory_per_block_optin
    )


class Restriction(Constraint):
    """Prunes the space as soon as the tunables that a condition reads have their values."""

    def __init__(self, condition: Callable[[Config], Any]) -> None:
        self.condition = condition

    def __call__(self, variables: Any, domains: Any, p: Config, forwardcheck: Any = False) -> bool:
        try:
            return bool(self.condition(p))
        except KeyError:
            return True
        except (ArithmeticError, TypeError):
            return False


class Backend(nvcuda.CudaFunctions):
    """Kernel Tuner's own, with what it lacks: headers in memory, symbols with C++ names, function
    attributes, any expression as the block, and arguments that are structs or share memory."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        vars(device)["compute_capability"] = int(self.cc)
        for name in DEVICE_ATTRIBUTES:
            attribute = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name.upper()}")
            (vars(device)[name],) = checked(driver.cuDeviceGetAttribute(attribute, self.device))

    def ready_argument_list(self, arguments: list[Any]) -> Any:
        regions = super().ready_argument_list(arguments)
        self.values = [
            np.array([int(regions[a.region]) + start_of(a)], np.uint64)
            if isinstance(a, Buffer)
            else np.frombuffer(a, np.uint8).copy()
            for _, a in ARGUMENTS
        ]
        self.addresses = np.array([value.ctypes.data for value in self.values], np.uint64)
        self.parameters = self.addresses.ctypes.data
        return regions

    def create_program(self, text: bytes, *_: Any, create: Any = nvrtc.nvrtcCreateProgram) -> Any:
        files = dict(STAND_INS)
        for name, source in SOURCES.items():
            files[name] = f'#line 1 "{name.removeprefix("embedded:")}"\n{source}\n'
        names, texts = list(map(encoded, files)), list(map(encoded, files.values()))
        (self.program,) = checked(create(text, b"embedded:/program.cu", len(names), texts, names))
        for name in SYMBOLS:
            checked(nvrtc.nvrtcAddNameExpression(self.program, encoded(f"&{name}")))
        return nvrtc.nvrtcResult.NVRTC_SUCCESS, self.program

    def compile(self, instance: Any) -> Any:
        """None tells Kernel Tuner that this configuration failed."""
        p = own_values(instance.params)
        try:
            self.set_shape(p)
            instance = instance._replace(name=kernel_name(p), kernel_string=program_text(p))
            with patch.object(nvrtc, "nvrtcCreateProgram", self.create_program):
                function = super().compile(instance)
            self.set_attributes(function, p)
        except (ArithmeticError, RuntimeError) as error:
            print(f"The next configuration cannot run ({error}):")
            return None
        return function

    def set_shape(self, p: Config) -> None:
        block = [whole(size) for size in block_size(p)]
        grid = [whole(size) for size in grid_size(p, block)]
        limits = [device.max_grid_dim_x, device.max_grid_dim_y, device.max_grid_dim_z]
        if not all(0 < size <= limit for size, limit in zip(grid, limits, strict=True)):
            raise RuntimeError(f"the device does not allow the grid {grid}")
        self.shape = (*grid, *block, whole(shared_memory(p, block)))

    def set_attributes(self, function: Any, p: Config) -> None:
        values = {name: whole(value) for name, value in attributes(p).items()}
        if "CACHE_CONFIG" in values:
            preference = driver.CUfunc_cache(values.pop("CACHE_CONFIG"))
            checked(driver.cuFuncSetCacheConfig(function, preference))
        if self.shape[-1] > values.setdefault("MAX_DYNAMIC_SHARED_SIZE_BYTES", self.shape[-1]):
            raise RuntimeError("its shared memory is past max_dynamic_shared_memory")
        for name, value in values.items():
            attribute = getattr(driver.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
            if value or name != "MAX_DYNAMIC_SHARED_SIZE_BYTES":
                checked(driver.cuFuncSetAttribute(function, attribute, value))

    def copy_constant_memory_args(self, cmem_args: dict[str, Any]) -> None:
        for name, value in cmem_args.items():
            (lowered,) = checked(nvrtc.nvrtcGetLoweredName(self.program, encoded(f"&{name}")))
            address, size = checked(driver.cuModuleGetGlobal(self.current_module, lowered))
            self.memcpy_htod(address, value[:size])

    def run_kernel(self, func: Any, *_: Any) -> None:
        checked(driver.cuLaunchKernel(func, *self.shape, self.stream, self.parameters, 0))


class InOrder(NamedTuple):
    """A strategy: the configurations in a file, or else all of them, until the budget is spent."""

    path: Path | None

    def tune(self, space: Any, runner: Any, options: Any) -> list[Config]:
        configs = read_configs(self.path, space) if self.path else space.sorted_list()
        return [result for result in runner.run(configs, options) if result]


def read_configs(path: Path, space: Any) -> list[tuple[Any, ...]]:
    configs = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        try:
            config = defaults() | json.loads(line)
            values = searched_values().items()
            configs.append(tuple(vs[vs.index(config[name])] for name, vs in values))
            if len(config) > len(defaults()) or not space.is_param_config_valid(configs[-1]):
                raise ValueError("it has an unknown name, or breaks a restriction")
        except (ValueError, TypeError) as error:
            sys.exit(f"{path}:{number}: this is not a configuration of {KEY}: {error}")
    return configs


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    flag = parser.add_argument
    order = parser.add_mutually_exclusive_group().add_argument
    order("--strategy", default="brute_force", help="one of Kernel Tuner's (%(default)s)")
    order("--configs", type=Path, metavar="FILE", help="try just these: a JSON object a line")
    flag("--time", type=float, metavar="SECONDS", help="stop after this long")
    flag("--evaluations", type=int, metavar="N", help="stop at N configurations")
    flag("--seed", type=int, help="of the search")
    flag("--iterations", type=int, default=7, metavar="N", help="timed launches (%(default)s)")
    flag("--device", type=int, default=0, metavar="N", help="the GPU (%(default)s)")
    cache = Path(__file__).stem + ".cache.json"
    flag("--cache", default=cache, metavar="FILE", help="results, and resuming (%(default)s)")
    flag("--t4", type=Path, metavar="FILE", help="also write the results in the T4 format")
    flag("--data-dir", type=Path, default=DATA_FOLDER, metavar="DIR", help="the capture's folder")
    flag("--atol", type=float, default=ATOL, help="absolute tolerance of the verification")
    flag("--rtol", type=float, default=RTOL, help="relative tolerance")
    buffers = [name for name, a in ARGUMENTS if isinstance(a, Buffer)]
    flag("--scratch", action="append", default=[], choices=buffers, metavar="BUFFER",
         help="leave this argument out of the verification")  # fmt: skip
    flag("--no-verify", dest="verify", action="store_false", help="do not verify at all")
    flags = parser.parse_args()
    if flags.configs and not os.access(flags.configs, os.R_OK):
        parser.error(f"cannot read {flags.configs}")
    return flags


def write_t4(path: Path, results: list[Config], tuning: dict[str, Any], device_name: str) -> None:
    t4 = get_t4_results(results, tuning["tune_params"], tuning.get("objective", "time"))
    t4["metadata"].update(kernel_name=KEY, problem_size=PROBLEM_SIZE, device_name=device_name)
    for entry in t4["results"]:
        entry["correctness"] = int(entry["invalidity"] == "correct")
    path.write_text(json.dumps(t4, cls=NpEncoder), encoding="utf-8")


def main() -> None:
    flags = read_flags()
    load_nvrtc_builtins()
    random.seed(flags.seed)
    np.random.seed(flags.seed)
    verifier = Verifier(flags)
    limits = {"time_limit": flags.time, "max_fevals": flags.evaluations}
    tuning: dict[str, Any] = {
        "kernel_name": KEY,
        "kernel_source": lambda _: "",  # Backend has the code, and the shape
        "block_size_names": ["block.x", "block.y", "block.z"],
        "defines": {},
        "lang": "NVCUDA",
        "compiler_options": compiler_options(),
        "problem_size": PROBLEM_SIZE,
        "arguments": verifier.inputs,
        "cmem_args": {n: read_data(flags.data_dir / f, size) for n, (f, size) in SYMBOLS.items()},
        "answer": verifier.references if flags.verify else None,
        "verify": verifier.verify if flags.verify else None,
        "observers": [verifier],
        "tune_params": searched_values(),
        "restrictions": [Restriction(condition) for condition in [*restrictions(), fits_device]],
        "strategy": InOrder(flags.configs) if flags.strategy == "brute_force" else flags.strategy,
        "strategy_options": {name: limit for name, limit in limits.items() if limit is not None},
        "seed": flags.seed,
        "iterations": flags.iterations,
        "device": flags.device,
        "cache": flags.cache,
    }
    customize(tuning)
    warnings.filterwarnings("ignore", "Block size name")
    with patch.object(nvcuda, "CudaFunctions", Backend):
        results, environment = kernel_tuner.tune_kernel(**tuning)
    if flags.t4:
        write_t4(flags.t4, results, tuning, environment["device_name"])
    if all("__error__" in result for result in results):
        sys.exit("no configuration ran correctly")
