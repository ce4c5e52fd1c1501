# ---- Arithmetic as in the spec, which is C's


class Single(float):
    """A C float."""

    def __neg__(self) -> Single:
        return Single(-float(self))


def are_integers(a: Any, b: Any) -> bool:
    return isinstance(a, int) and isinstance(b, int)


def whole(a: Any) -> int:
    if a != int(a):
        raise ArithmeticError(f"{a!r} is not a whole number")
    return int(a)


def div(a: Any, b: Any) -> Any:
    if not are_integers(a, b):
        return a / b
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def rem(a: Any, b: Any) -> Any:
    return a - b * div(a, b) if are_integers(a, b) or b == 0 else math.fmod(a, b)


def div_ceil(a: Any, b: Any) -> Any:
    return -(-a // b) if are_integers(a, b) else math.copysign(math.ceil(a / b), a / b)


def round_up(a: Any, b: Any) -> Any:
    return div_ceil(a, b) * b


def nearest(a: Any) -> int:
    """Halves go away from zero."""
    return int(a) + int(2 * (a - int(a)))


def least(a: Any, b: Any) -> Any:
    return int(min(a, b)) if are_integers(a, b) else float(min(a, b))


def most(a: Any, b: Any) -> Any:
    return int(max(a, b)) if are_integers(a, b) else float(max(a, b))


def places(a: Any) -> Any:
    if not 0 <= a <= 63:
        raise ArithmeticError(f"a shift by {a}")
    return a


def select(index: Any, *choices: Callable[[], Any]) -> Any:
    if not 0 <= index < len(choices):
        raise ArithmeticError(f"select has no choice {index}")
    return choices[whole(index)]()


def text_of(a: Any) -> str:
    if isinstance(a, bool):
        return "true" if a else "false"
    if not isinstance(a, float):
        return str(a)
    form, fewest = ("f", 6) if isinstance(a, Single) else ("d", 15)
    texts = (f"{a:.{digits}g}" for digits in range(fewest, 18))
    text = next(t for t in texts if struct.pack(form, float(t)) == struct.pack(form, a))
    return text if set(text) & set(".en") else text + ".0"


def add(a: Any, b: Any) -> Any:
    return text_of(a) + text_of(b) if isinstance(a, str) or isinstance(b, str) else a + b


def code_of(a: Any) -> str:
    """A value as the kernel sees it."""
    if isinstance(a, float) and not math.isfinite(a):
        return f"__kl_double_bits(0x{struct.pack('>d', a).hex()}ull)"
    if isinstance(a, int) and a == -(2**63):
        return "(-9223372036854775807 - 1)"
    text = text_of(a) + ("f" if isinstance(a, Single) else "")
    return f"({text})" if text.startswith("-") and not isinstance(a, str) else text
