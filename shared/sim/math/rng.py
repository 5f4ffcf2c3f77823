"""A stateless hash RNG: the same three integers always give the same number."""

from jetfall.shared.compiled.kernel import kernel

_LOW_32 = 0xFFFFFFFF


@kernel
def _mix(value: int) -> int:
    value &= _LOW_32
    value = ((value ^ (value >> 16)) * 0x45D9F3B) & _LOW_32
    value = ((value ^ (value >> 16)) * 0x45D9F3B) & _LOW_32
    return value ^ (value >> 16)


@kernel
def hash_random(first: int, second: int, third: int) -> float:
    """Uniform in [0, 1)."""
    return _mix(_mix(_mix(first + 0x9E3779B9) + second) + third) / (_LOW_32 + 1)
