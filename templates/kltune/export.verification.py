# ---- Data, and its verification

GUARD = 4096  # bytes before and after a region, which no launch may change
ELEMENTS = {  # bytes, and rtol
    "half": (2, 1e-2),
    "bfloat16": (2, 4e-2),
    "float": (4, 1e-4),
    "double": (8, 1e-10),
}


def read_data(path: Path, size: int) -> Any:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError) as error:
        sys.exit(f"cannot read {path}: {error}; --data-dir says where the capture's data is")
    if len(data) != size:
        sys.exit(f"{path} has {len(data)} bytes, and the capture expects {size}")
    return np.frombuffer(data, np.uint8)


def read_region(region: Region, path: Path) -> Any:
    padding = (GUARD + region.misalignment, GUARD)
    return np.pad(read_data(path, region.size), padding, constant_values=0x5B)


def start_of(buffer: Buffer) -> int:
    return GUARD + REGIONS[buffer.region].misalignment + buffer.offset


def numbers_in(data: Any, element: str) -> Any:
    if element == "bfloat16":
        return (data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    if element == "half":
        return data.view(np.float16).astype(np.float32)
    return data.view(f"f{ELEMENTS[element][0]}")


def typical_size(before: Any, after: Any) -> float:
    """The lower quartile of what the launch wrote. Sums cancel, so atol is a part of this."""
    exponents = np.frexp(after[(before != after) & np.isfinite(after) & (after != 0)])[1]
    exponents = exponents[exponents < 100]  # larger values stand for "none"
    return 2.0 ** int(np.quantile(exponents, 0.25)) if exponents.size else 0.0


class Piece(NamedTuple):
    """Bytes of a region that are compared in one way."""

    name: str
    region: int
    span: slice
    element: str | None = None
    atol: float = 0
    rtol: float = 0

    def agrees(self, got: list[Any], wanted: list[Any]) -> bool:
        a, b = got[self.region][self.span], wanted[self.region][self.span]
        same = bool(np.array_equal(a, b))
        if same or not self.element:
            return same
        a, b = numbers_in(a, self.element), numbers_in(b, self.element)
        return bool(np.allclose(a, b, self.rtol, self.atol, equal_nan=True))


class Verifier(BenchmarkObserver):
    """Kernel Tuner stops at a wrong result. This marks it as failed, so that the tuning goes on."""

    def __init__(self, flags: argparse.Namespace) -> None:
        self.flags = flags
        self.has_passed = False
        self.inputs = [read_region(r, flags.data_dir / r.input) for r in REGIONS]
        self.references: list[Any] = [None] * len(REGIONS)
        self.pieces: list[Piece] = []
        for index, region in enumerate(REGIONS):
            if region.reference and flags.verify:
                self.references[index] = read_region(region, flags.data_dir / region.reference)
                self.cut_pieces(index)
        if flags.verify and all(p.agrees(self.inputs, self.references) for p in self.pieces):
            sys.exit(
                "the captured launch changed nothing by more than the tolerance, so a kernel that "
                "does nothing would pass; capture another launch, or give --no-verify"
            )

    def cut_pieces(self, region: int) -> None:
        buffers = [(n, a) for n, a in ARGUMENTS if isinstance(a, Buffer) and a.region == region]
        edges = {start_of(b) + size for _, b in buffers for size in (0, b.size)}
        for start, end in pairwise(sorted(edges | {0, self.inputs[region].size})):
            owners = [(n, b) for n, b in buffers if 0 <= start - start_of(b) < b.size]
            # A buffer without a length reaches over those that follow it in its allocation.
            owners = [(n, b) for n, b in owners if b.offset == max(o.offset for _, o in owners)]
            if any(name in SCRATCH + self.flags.scratch for name, _ in owners):
                continue
            name, buffer = (owners or buffers)[0]
            name, buffer = next(((n, b) for n, b in owners if b.element), (name, buffer))
            piece = Piece(repr(name) if owners else f"beside {name!r}", region, slice(start, end))
            if owners and buffer.element and (start | end) % ELEMENTS[buffer.element][0] == 0:
                piece = self.with_tolerance(piece, buffer.element)
            self.pieces.append(piece)

    def with_tolerance(self, piece: Piece, element: str) -> Piece:
        rtol = ELEMENTS[element][1] if self.flags.rtol is None else self.flags.rtol
        atol = self.flags.atol
        if atol is None:
            before = numbers_in(self.inputs[piece.region][piece.span], element)
            after = numbers_in(self.references[piece.region][piece.span], element)
            atol = rtol * typical_size(before, after)
        return piece._replace(element=element, atol=atol, rtol=rtol)

    def verify(self, answer: list[Any], results: list[Any]) -> bool:
        wrong = next((p for p in self.pieces if not p.agrees(results, answer)), None)
        self.has_passed = wrong is None
        if wrong:
            print(f"The next configuration is WRONG in {wrong.name}, and counts as failed:")
            self.dev.refresh_memory(self.dev.allocations, self.inputs, [True] * len(REGIONS))
        return True

    def get_results(self) -> dict[str, Any]:
        """What `kltune import` needs to know, beside each measurement."""
        results = {"compute_capability": device.compute_capability, "verified": self.has_passed}
        if SOURCE_HASH:
            results["source_hash"] = SOURCE_HASH
        if self.flags.verify and not self.has_passed:
            results["__error__"] = RuntimeFailedConfig("wrong result")
        self.has_passed = False
        return results
