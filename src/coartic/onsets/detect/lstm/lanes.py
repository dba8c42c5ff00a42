# mypy: disable-error-code="no-untyped-def"
"""Sixteen numbers side by side in the processor's vector registers, for Numba.

A buffer is a flat float32 array of rows, and a row holds one value for each of LANES tokens or
frames. Rows take the usual arithmetic. LLVM splits a row over narrower registers where it must.
"""

import operator

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from coartic.compiling import kernel

LANES = 16

FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
ROW = ir.VectorType(FLOAT, LANES)
FUSE = ("contract",)


class _RowType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Row")


_row = _RowType()


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager, numba_type):
        super().__init__(manager, numba_type, ROW)


def data_of(context, builder, array_type, array):
    return context.make_array(array_type)(context, builder, array).data


def vector_at(builder, data, offset, vector=ROW):
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def row_at(builder, data, row):
    return vector_at(builder, data, builder.mul(row, row.type(LANES)))


def pick(builder, first, second, lanes):
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(lanes))(list(lanes)))


def spread(builder, scalar):
    single = builder.insert_element(ROW(ir.Undefined), scalar, _INDEX(0))
    return pick(builder, single, single, [0] * LANES)


def _as_row(context, builder, value, numba_type):
    if numba_type == _row:
        return value
    return spread(builder, context.cast(builder, value, numba_type, types.float32))


@intrinsic
def load(typing, buffer, row):
    def generate(context, builder, signature, arguments):
        data = data_of(context, builder, buffer, arguments[0])
        return builder.load(row_at(builder, data, arguments[1]), align=4)

    return _row(buffer, types.intp), generate


@intrinsic
def store(typing, buffer, row, value):
    """Write a row. A plain number fills every lane."""

    def generate(context, builder, signature, arguments):
        data = data_of(context, builder, buffer, arguments[0])
        filled = _as_row(context, builder, arguments[2], value)
        builder.store(filled, row_at(builder, data, arguments[1]), align=4)

    return types.void(buffer, types.intp, value), generate


def _lanewise(emit):
    @intrinsic
    def apply(typing, left, right):
        def generate(context, builder, signature, arguments):
            operands = zip(arguments, signature.args, strict=True)
            return emit(builder, *(_as_row(context, builder, *operand) for operand in operands))

        return _row(left, right), generate

    return apply


def _overload_operator(python_operator, instruction):
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FUSE))

    @overload(python_operator)
    def choose(left, right):
        if _row in (left, right):
            return lambda left, right: apply(left, right)


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")
smaller = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@kernel(nogil=True)
def aligned_rows(count: int) -> np.ndarray:
    """Zeroed rows that each fill exactly one cache line."""
    spare = np.zeros((count + 1) * LANES, np.float32)
    skip = -np.intp(spare.ctypes.data // spare.itemsize) % LANES
    return spare[skip : skip + count * LANES]
