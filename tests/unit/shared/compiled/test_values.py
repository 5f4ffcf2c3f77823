"""Records, vectors and kernel enums mean the same in a kernel as in Python."""

import pickle

import numpy as np
import pytest

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import CompileError, kernel
from jetfall.shared.compiled.memory import clear, copy_into, float_slots, int_slots, scratch_copy
from jetfall.shared.compiled.record import F32, I16, U8, Array, Record, array
from jetfall.shared.compiled.vector import Vec3

NORTH = Vec3(0.0, 1.0, 0.0)


class Colour(KernelEnum):
    RED = 1
    SEA_GREEN = 2


class Part(Record):
    lit: bool
    count: int
    weight: float
    place: Vec3


class Lookalike(Record):
    lit: bool
    count: int
    weight: float
    place: Vec3


class Whole(Record):
    octets: Array[U8] = array(3)
    shorts: Array[I16] = array(3)
    singles: Array[F32] = array(3)
    points: Array[Vec3] = array(2)
    first: Part
    parts: Array[Part] = array(3)


@kernel
def fill(whole: Whole, seed: int) -> None:
    for index in range(3):
        whole.octets[index], whole.shorts[index] = seed + index, -seed * index
        whole.singles[index] = seed / 7
        part = whole.parts[index]
        part.lit, part.count, part.weight = index == 1, seed << 40, seed / 3
        part.place = Vec3(index, 0.1, seed)
        part.place += NORTH
    for part in whole.parts:
        whole.first.count += part.count + whole.octets[2] + whole.shorts[2]
        whole.first.place -= part.place


@kernel
def shuffle(whole: Whole) -> float:
    kept = scratch_copy(whole.parts[0])
    copy_into(whole.parts[0], whole.parts[1])
    clear(whole.parts[1])
    int_slots(whole.first)[1] = 7
    return kept.place.y + float_slots(kept)[2]


@kernel
def mix(a: Vec3, b: Vec3, factor: float) -> Vec3:
    total = (a - b) * factor + NORTH * 3
    total *= 0.3
    return total + Vec3(a.z, b.x, 1)


@kernel
def doubled_from_the_left(vector: Vec3) -> Vec3:
    return 2 * vector


@kernel
def paint(part: Part, colour: int) -> int:
    part.count = Colour.RED | Colour.SEA_GREEN
    return (10, 20, 30)[colour] + (colour == Colour.RED) + (colour & Colour.SEA_GREEN)


def filled():
    whole = Whole()
    fill(whole, 200)
    return whole


def test_a_kernel_and_python_write_the_same_bytes():
    in_python = Whole()
    fill.py_func(in_python, 200)
    assert bytes(filled()) == bytes(in_python)
    assert in_python.parts[2].place == Vec3(2, 1.1, 200)


def test_numpy_sees_and_changes_the_same_fields():
    whole = filled()
    columns = whole.as_numpy()
    assert columns["parts"]["lit"].tolist() == [False, True, False]
    assert columns["shorts"].tolist() == [0, -200, -400]
    columns["parts"]["place"][1] = (4, 5, 6)
    assert whole.parts[1].place == Vec3(4, 5, 6)


def test_whole_records_are_copied_and_cleared_in_a_kernel():
    whole, before = filled(), filled()
    assert shuffle(whole) == 1.1 + 200 / 3
    assert [bytes(part) for part in whole.parts] == [
        bytes(part) for part in (before.parts[1], Part(), before.parts[2])
    ]
    assert whole.first.count == 7


def test_clones_loads_and_pickles_are_equal_and_independent():
    whole, loaded = filled(), Whole()
    loaded.load(whole)
    copies = [whole.clone(), loaded, pickle.loads(pickle.dumps(whole))]
    whole.first.count = -1
    assert [bytes(copy) for copy in copies] == [bytes(filled())] * 3


def test_a_misspelt_field_is_an_error():
    with pytest.raises(AttributeError):
        Part().wieght = 1.0
    with pytest.raises(AttributeError):
        Part(wieght=1.0)


def test_a_kernel_refuses_a_record_of_another_class():
    paint(Part(), 1)
    for wrong in (Lookalike(), bytearray(Part()), None):
        with pytest.raises(TypeError, match=r"needs a .*Part"):
            paint(wrong, 1)
    for arguments in ((), (None,), (1, 1)):
        with pytest.raises(TypeError):
            paint(Part(), *arguments)


def test_a_large_record_starts_as_zeros_and_shares_nothing():
    class Large(Record):
        first: int
        rest: Array[int] = array(1 << 16)

    one, other = Large(first=7), Large()
    one.rest[65535] = 3
    assert (one.clone().first, one.clone().rest[65535], any(bytes(other))) == (7, 3, False)


def test_vector_arithmetic_gives_the_same_bits():
    for numbers in np.random.default_rng(1).normal(0, 1e3, (200, 7)).tolist():
        arguments = Vec3(*numbers[:3]), Vec3(*numbers[3:6]), numbers[6]
        assert mix(*arguments) == mix.py_func(*arguments)
    assert type(mix(Vec3(1, 2, 3), NORTH, 2)) is Vec3


def test_a_number_on_the_left_of_a_vector_is_refused_in_both():
    with pytest.raises(TypeError, match="on the right"):
        doubled_from_the_left.py_func(NORTH)
    with pytest.raises(CompileError, match=r"mul\b"):
        doubled_from_the_left(NORTH)


@pytest.mark.parametrize(("colour", "result"), [(Colour.RED, 21), (Colour.SEA_GREEN, 32), (1, 21)])
def test_kernel_enums_index_combine_and_compare_as_integers(colour, result):
    for function in (paint, paint.py_func):
        part = Part()
        assert (function(part, colour), part.count) == (result, 3)


def test_an_enum_member_has_a_label_for_people():
    assert Colour.SEA_GREEN.label == "Sea Green"


class Twins(Record):
    first: int
    second: int
    items: Array[int] = array(2)


@kernel
def write_between_reads(one: Twins, other: Twins, index: int) -> int:
    before = one.first + one.second + one.items[1]
    other.first, other.items[index] = 10, 20
    int_slots(other)[1] = 30
    return one.first + one.second + one.items[1] - before


def test_a_field_is_read_again_after_any_write_that_may_reach_it():
    same = Twins()
    assert write_between_reads(same, same, 1) == 60
    assert write_between_reads(Twins(), Twins(), 1) == 0
