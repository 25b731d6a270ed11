"""Requests about vector registers, which Numba has no words for."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import intp, types, void
from numba.core import cgutils
from numba.extending import intrinsic

from nngp_core._runtime.compilation import compiled
from nngp_core.typing import Array

LANES = 32
_INTERLEAVED = 4


@compiled
def on_cache_line(height: int, width: int) -> Array:
    """Return an empty array that begins on one: a vector that straddles two costs two loads."""
    room = np.empty(height * width + 8)
    first = -(np.intp(room.ctypes.data) // 8) % 8
    return room[first : first + height * width].reshape(height, width)


def _widest_vectors(_typing_context: Any) -> tuple[Any, Any]:
    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        # llvmlite's own `add` knows no attribute that has a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return void(), emit


#: Called in a compiled function, this lets its loops use AVX-512 where there is any. LLVM would
#: keep to half that width on Intel's processors, which suits short loops only.
widest_vectors = cast("Callable[[], None]", intrinsic(_widest_vectors))


def _interleaved(_typing_context: Any, count: Any) -> tuple[Any, Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        module = builder.module
        hint = module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(_INTERLEAVED)])
        loop = ir.MDValue(module, [], name=str(len(module.metadata)))
        loop.operands = (loop, hint)

        # LLVM reads the hint from the jump that closes the loop, which is the next one backwards.
        def branch(target: Any) -> Any:
            jump = ir.IRBuilder.branch(builder, target)
            if target.is_terminated:
                jump.set_metadata("llvm.loop", loop)
                del builder.branch
            return jump

        builder.branch = branch
        return context.get_function(range, signature)(builder, arguments)

    return types.range_state64_type(intp), emit


#: `range`, for an innermost loop whose body is a long chain, as a polynomial is. Four vectors then
#: go through it abreast, and none waits for its own last result. LLVM would take one at a time, to
#: spare registers, and a third longer. For use in compiled code only.
interleaved = cast("Callable[[int], range]", intrinsic(_interleaved))


def _polynomials(
    _typing_context: Any, factors: Any, row: Any, coefficients: Any, terms: Any, x: Any, at: Any
) -> tuple[Any, Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector, (row, terms, at) = ir.VectorType(ir.DoubleType(), LANES), arguments[1::2]
        factors, coefficients, x = (
            context.make_array(signature.args[k])(context, builder, arguments[k]) for k in (0, 2, 4)
        )

        def lanes(array: Any, index: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [index])

        def repeated(number: Any) -> Any:
            first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        own = builder.gep(factors.data, [builder.mul(row, builder.extract_value(factors.shape, 1))])
        points, fused = builder.load(lanes(x, at), align=8), ["contract"]
        sums = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, terms) as loop:
            k = builder.sub(builder.sub(terms, terms.type(1)), loop.index)
            factor = repeated(builder.load(builder.gep(own, [k])))
            term = builder.fmul(factor, builder.load(lanes(coefficients, k), align=8))
            so_far = builder.fmul(builder.load(sums), points, flags=fused)
            builder.store(builder.fadd(so_far, term, flags=fused), sums)
        builder.store(builder.load(sums), lanes(x, at), align=8)

    return void(factors, row, coefficients, terms, x, at), emit


#: polynomials(factors, row, coefficients, terms, x, at) replaces each of the LANES numbers xⱼ from
#: `x.flat[at * LANES]` on by Σ factors[row, k] · coefficients[k, j] · xⱼᵏ over k < terms. The
#: arrays are contiguous. Every partial sum stays in a register; Numba vectorises only innermost
#: loops, and so would load and store them all for each term. For use in compiled code only.
polynomials = cast("Callable[[Array, int, Array, int, Array, int], None]", intrinsic(_polynomials))
