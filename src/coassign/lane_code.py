"""Teach numba to compile `lanes` to LLVM's vectors, which suit any processor. Import it."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from coassign import lanes

_VECTOR, _PLACE = ir.VectorType(ir.DoubleType(), lanes.WIDTH), ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.in_llvm = ir.VectorType(element, lanes.WIDTH)


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.in_llvm))
_LANES, _MASK = _Vector("Lanes", ir.DoubleType()), _Vector("Mask", ir.IntType(1))


class _Call:
    """One call in a kernel. Each public method emits the function of `lanes` that has its name."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self._context, self._builder = context, builder
        self._kinds, self._values = signature.args, values

    def load(self) -> Any:
        stored = ir.VectorType(self._context.get_data_type(self._kinds[0].dtype), lanes.WIDTH)
        found = self._builder.load(self._address(stored), align=1)
        if self._kinds[0].dtype == types.int32:
            return self._builder.sitofp(found, _VECTOR)
        return self._builder.fpext(found, _VECTOR)

    def store(self) -> Any:
        self._builder.store(self._vector(2), self._address(_VECTOR), align=1)
        return self._context.get_dummy_value()

    def filled(self) -> Any:
        return self._vector(0)

    def where(self) -> Any:
        return self._builder.select(self._values[0], self._vector(1), self._vector(2))

    def summed(self) -> Any:
        vector = self._values[0]
        while half := vector.type.count // 2:
            low, high = (self._shuffled(vector, range(at, at + half)) for at in (0, half))
            vector = self._builder.fadd(low, high)
        return self._builder.extract_element(vector, _PLACE(0))

    def next_marked(self) -> Any:
        builder, integer = self._builder, ir.IntType(64)
        bits = builder.zext(builder.bitcast(self._values[0], ir.IntType(lanes.WIDTH)), integer)
        after = self._context.cast(builder, self._values[1], self._kinds[1], types.int64)
        ahead = builder.and_(bits, builder.shl(integer(-1), builder.add(after, integer(1))))
        first = builder.cttz(ahead, cgutils.false_bit)
        return builder.select(cgutils.is_null(builder, ahead), integer(-1), first)

    def getitem(self) -> Any:
        return self._builder.extract_element(*self._values)

    def arithmetic(self, instruction: str) -> Any:
        """Nothing is fused or reordered, so every processor rounds alike."""
        emit = getattr(self._builder, instruction)
        return emit(self._vector(0), self._vector(1))

    def comparison(self, sign: str) -> Any:
        # As in NumPy, NaN differs from everything, and is otherwise beyond comparison.
        emit = self._builder.fcmp_unordered if sign == "!=" else self._builder.fcmp_ordered
        return emit(sign, self._vector(0), self._vector(1))

    def _address(self, stored: Any) -> Any:
        """Of the array that is the first argument, at the index that is the second."""
        context, builder, (kind, kinds) = self._context, self._builder, self._kinds[:2]
        index = zip(cgutils.unpack_tuple(builder, self._values[1]), kinds, strict=True)
        places = [context.cast(builder, value, own, types.intp) for value, own in index]
        array = context.make_array(kind)(context, builder, self._values[0])
        number = cgutils.get_item_pointer(context, builder, kind, array, places)
        return builder.bitcast(number, stored.as_pointer())

    def _vector(self, argument: int) -> Any:
        """Give an argument as a vector. A number fills all lanes."""
        kind, value = self._kinds[argument], self._values[argument]
        if kind == _LANES:
            return value
        number = self._context.cast(self._builder, value, kind, types.float64)
        first = self._builder.insert_element(_VECTOR(ir.Undefined), number, _PLACE(0))
        return self._shuffled(first, [0] * lanes.WIDTH)

    def _shuffled(self, vector: Any, places: range | list[int]) -> Any:
        wanted = ir.VectorType(_PLACE, len(places))(list(places))
        return self._builder.shuffle_vector(vector, vector, wanted)


def _define(function: Any, typer: Any, emit: Callable[[_Call], Any], *signatures: Any) -> None:
    """`typer` gives the result's type from those of the arguments, or None if they do not suit."""
    type_callable(function)(lambda _: typer)
    for kinds in signatures or [[types.VarArg(types.Any)]]:
        lower_builtin(function, *kinds)(lambda *call: emit(_Call(*call)))


def _define_operator(function: Any, gives: Any, emit: Callable[[_Call], Any]) -> None:
    sides = (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)
    _define(function, lambda a, b: gives if _LANES in (a, b) else None, emit, *sides)


def _loaded(array: Any, index: Any) -> Any:
    is_known = array.dtype in (types.float64, types.float32, types.int32)
    return _LANES if array.layout == "C" and is_known else None


def _stored(array: Any, index: Any, value: Any) -> Any:
    return types.none if array.layout == "C" and array.dtype == types.float64 else None


_define(lanes.load, _loaded, _Call.load)
_define(lanes.store, _stored, _Call.store)
_define(lanes.filled, lambda number: _LANES, _Call.filled)
_define(lanes.where, lambda mask, marked, other: _LANES, _Call.where)
_define(lanes.summed, lambda value: types.float64, _Call.summed)
_define(lanes.next_marked, lambda mask, after: types.int64, _Call.next_marked)
_define(
    operator.getitem,
    lambda value, place: types.float64 if value == _LANES else None,
    _Call.getitem,
    (_LANES, types.Integer),
)
for _name in ("add", "sub", "mul", "truediv"):
    _emit = partial(_Call.arithmetic, instruction="f" + _name.removeprefix("true"))
    _define_operator(getattr(operator, _name), _LANES, _emit)
    _define_operator(getattr(operator, f"i{_name}"), _LANES, _emit)
for _sign, _function in {"<": operator.lt, "==": operator.eq, "!=": operator.ne}.items():
    _define_operator(_function, _MASK, partial(_Call.comparison, sign=_sign))
