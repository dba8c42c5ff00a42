# mypy: disable-error-code="no-untyped-def"
"""Matrix products on rows of lanes.

The network's matrices are too small for BLAS to pay for its calls, so these keep their sums in
registers.
"""

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from coartic.onsets.detect.lstm.lanes import (
    FLOAT,
    FUSE,
    LANES,
    ROW,
    data_of,
    pick,
    row_at,
    spread,
    vector_at,
)

# Every dimension that a product steps through is a multiple of this.
ROW_STEP = 5
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_HAS_WIDE_REGISTERS = "+avx512f" in _FEATURES
# Ten sums hide the latency of multiply-add, and on narrow registers five rows make ten.
WIDE_ROW_STEP = 10 if _HAS_WIDE_REGISTERS else ROW_STEP
GRADIENT_STEP = 4 if _HAS_WIDE_REGISTERS else 2


def _offset(builder, base, count, stride):
    """base + count * stride, where count and stride may be plain integers."""
    count, stride = (base.type(n) if isinstance(n, int) else n for n in (count, stride))
    return builder.add(base, builder.mul(count, stride))


def _add_product(builder, slot, first, second):
    product = builder.fmul(first, second, flags=FUSE)
    builder.store(builder.fadd(builder.load(slot), product, flags=FUSE), slot)


def _row_product(rows):
    @intrinsic
    def product(typing, out, out_row, weights, first, row_stride, depth_stride, x, x_row, depth):
        """out[out_row + i] = sum over k of weights[first + i * row_stride + k * depth_stride] times
        x[x_row + k], for each i of a block of rows."""

        def generate(context, builder, signature, arguments):
            out_, out_row, weights_, first, row_stride, depth_stride, x_, x_row, depth = arguments
            out_data = data_of(context, builder, out, out_)
            weight_data = data_of(context, builder, weights, weights_)
            x_data = data_of(context, builder, x, x_)
            sums = [cgutils.alloca_once_value(builder, ROW(None)) for _ in range(rows)]
            with cgutils.for_range(builder, depth) as loop:
                row = builder.load(row_at(builder, x_data, builder.add(x_row, loop.index)), align=4)
                column = _offset(builder, first, loop.index, depth_stride)
                for i, slot in enumerate(sums):
                    weight = builder.gep(weight_data, [_offset(builder, column, i, row_stride)])
                    _add_product(builder, slot, spread(builder, builder.load(weight)), row)
            for i, slot in enumerate(sums):
                target = row_at(builder, out_data, _offset(builder, out_row, i, 1))
                builder.store(builder.load(slot), target, align=4)

        index = types.intp
        return types.void(out, index, weights, index, index, index, x, index, index), generate

    return product


product_block = _row_product(ROW_STEP)
wide_product_block = _row_product(WIDE_ROW_STEP)


def _lane_totals(builder, vectors):
    """One short vector that holds the sum of the lanes of each of `vectors`."""
    count = len(vectors)
    while vectors[0].type.count > count:
        if len(vectors) > 1:
            pairs, lanes = zip(vectors[::2], vectors[1::2], strict=True), 2 * vectors[0].type.count
        else:
            pairs, lanes = [(vectors[0], vectors[0])], vectors[0].type.count
        halves = (range(0, lanes, 2), range(1, lanes, 2))
        vectors = [builder.fadd(*(pick(builder, a, b, half) for half in halves)) for a, b in pairs]
    return vectors[0]


@intrinsic
def gradient_block(typing, out, first, x, x_row, x_stride, dz, dz_row, dz_stride, steps):
    """out[first + i * dz_stride + j] += the sum, over steps and lanes, of x[x_row + i] times
    dz[dz_row + j], for ROW_STEP values of i and GRADIENT_STEP of j. Strides are rows a step."""
    part = ir.VectorType(FLOAT, LANES if _HAS_WIDE_REGISTERS else LANES // 2)

    def generate(context, builder, signature, arguments):
        out_, first, x_, x_row, x_stride, dz_, dz_row, dz_stride, steps = arguments
        out_data = data_of(context, builder, out, out_)
        x_data, dz_data = data_of(context, builder, x, x_), data_of(context, builder, dz, dz_)

        def parts(data, row, count, lane):
            start = _offset(builder, row.type(lane), row, LANES)
            places = (_offset(builder, start, i, LANES) for i in range(count))
            return [
                builder.load(vector_at(builder, data, place, part), align=4) for place in places
            ]

        sums = [
            [cgutils.alloca_once_value(builder, part(None)) for _ in range(GRADIENT_STEP)]
            for _ in range(ROW_STEP)
        ]
        with cgutils.for_range(builder, steps) as loop:
            x_now = _offset(builder, x_row, loop.index, x_stride)
            dz_now = _offset(builder, dz_row, loop.index, dz_stride)
            for lane in range(0, LANES, part.count):
                errors = parts(dz_data, dz_now, GRADIENT_STEP, lane)
                for slots, value in zip(sums, parts(x_data, x_now, ROW_STEP, lane), strict=True):
                    for slot, error in zip(slots, errors, strict=True):
                        _add_product(builder, slot, value, error)
        for i, slots in enumerate(sums):
            totals = _lane_totals(builder, [builder.load(slot) for slot in slots])
            target = vector_at(
                builder, out_data, _offset(builder, first, i, dz_stride), totals.type
            )
            builder.store(builder.fadd(builder.load(target, align=4), totals), target, align=4)

    index = types.intp
    return types.void(out, index, x, index, index, dz, index, index, index), generate
