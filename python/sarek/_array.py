"""The arrays that compiled functions return."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _devices, _dlpack, _indexing, _native, _records
from ._transfers import HostArray, assign, to_device, to_host
from ._types import dtype_of, element_of


def _compute(function: Callable[..., Any], *operands: Any, **options: Any) -> Any:
    """A NumPy function, run where its operands lie. Scalars are worked on by the host."""
    operands = tuple(x._value() if isinstance(x, Array) and x._is_scalar else x for x in operands)
    if function is np.multiply and all(isinstance(x, np.integer | list | tuple) for x in operands):
        return operator.mul(*operands)  # `[0] * count` repeats the list.
    if any(isinstance(x, Array) and x._gpu for x in operands):
        from . import _eager

        return _eager.call(function, operands, options)
    result = function(*(to_host(x) if isinstance(x, Array) else x for x in operands), **options)
    return _native.view(result) if isinstance(result, np.ndarray) else result


def _is_operand(value: object) -> bool:
    return isinstance(value, Array | np.ndarray | np.generic | numbers.Real | list | tuple)


def _unary(function: np.ufunc) -> Callable[[Array], Any]:
    return lambda self: _compute(function, self)


def _binary(function: np.ufunc) -> Callable[[Array, Any], Any]:
    return lambda a, b: _compute(function, a, b) if _is_operand(b) else NotImplemented


def _arithmetic(function: np.ufunc) -> tuple[Callable[[Array, Any], Any], ...]:
    """An operator, its reflection, and its form in place."""

    def reflected(self: Array, other: Any) -> Any:
        return _compute(function, other, self) if _is_operand(other) else NotImplemented

    def in_place(self: Array, other: Any) -> Any:
        if self._is_scalar or not _is_operand(other):
            return NotImplemented
        result = _compute(function, self, other)
        if not np.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(f"cannot store a {result.dtype} result in an array of {self.dtype}")
        self[...] = result
        return self

    return _binary(function), reflected, in_place


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Array, axis: Any = None, *others: Any, **options: Any) -> Any:
        # `np.sum(x)` calls the method with NumPy's other options, most of them None.
        options = {name: value for name, value in options.items() if value is not None}
        if others or options.keys() - {"keepdims"}:
            return function(to_host(self), axis, *others, **options)
        return _compute(function, self, axis=axis, **options)

    return method


def _convert(x: Any, dtype: Any) -> Any:
    return x.astype(dtype)


def _gather(x: Any, index: Any) -> Any:
    return x[index]


def _fill(x: Any, values: Any) -> None:
    x[...] = values


class Array(_native.Array):
    """An array on a device. Indexing, operators and methods work as NumPy's, and stay there.

    `np.asarray`, and so any NumPy function, takes it to the host: with no copy if it is on the CPU.
    A scalar result is an `Array` of rank 0, which cannot be changed.
    """

    __module__ = "sarek"
    __slots__ = ()

    @property
    def device(self) -> _devices.Device:
        return self._gpu or _devices.device("cpu")

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    # To the host.

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if self._gpu and copy is False:
            raise ValueError(f"an array on {self._gpu} cannot reach NumPy without a copy")
        if self._is_scalar:
            return np.array(to_host(self), dtype)
        if self._gpu:
            return np.asarray(to_host(self), dtype, order="C")
        return np.asarray(to_host(self), dtype, copy=copy)

    def _value(self) -> Any:
        """A NumPy scalar at rank 0, and otherwise a NumPy array."""
        return to_host(self)[()]

    def item(self) -> Any:
        return _records.load(to_host(self).reshape(())[()], element_of(self.dtype))

    def tolist(self) -> Any:
        """Nested lists of Python numbers, or of the records that the dtype was made from."""
        host, element = to_host(self), element_of(self.dtype)
        if not host.dtype.names:
            return host.tolist()
        objects = np.empty(host.shape, object)
        for index in np.ndindex(host.shape):
            objects[index] = _records.load(host[index], element)
        return objects.tolist()

    def __bool__(self) -> bool:
        return bool(self._value())

    def __int__(self) -> int:
        return int(self._value())

    def __float__(self) -> float:
        return float(self._value())

    def __index__(self) -> int:
        if self.shape:
            raise TypeError("only a scalar can be used as an index")
        return operator.index(self._value())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._value(), digits)

    def __trunc__(self) -> int:
        return int(self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __contains__(self, value: object) -> bool:
        return _on_host(value) in to_host(self)

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'sarek.Array'")
        return hash(self._value())

    def __str__(self) -> str:
        return str(self._value())

    def __format__(self, specification: str) -> str:
        return format(self._value(), specification)

    def __repr__(self) -> str:
        values = np.array2string(to_host(self), separator=", ", prefix="Array(")
        shape = f", shape={self.shape}" if self.ndim > 1 and not self.size else ""
        return f"Array({values}{shape}, dtype={self.dtype}, device={self.device.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """It is unpickled on the host, since the other process may have other devices."""
        if self._is_scalar:
            return _identity, (self._value(),)
        return _unpickle, (np.asarray(self),)

    def __copy__(self) -> Any:
        return self if self._is_scalar else self.copy()

    def __deepcopy__(self, memo: object) -> Any:
        return self.__copy__()

    # To other libraries.

    def _is_on_cuda(self) -> bool:
        return self._gpu is not None and self._gpu.name.startswith("cuda")

    def __dlpack_device__(self) -> tuple[int, int]:
        """No library takes a Vulkan buffer, so those are offered as copies on the host."""
        if self._is_on_cuda():
            return _dlpack.CUDA, int(self.device.name.partition(":")[2])
        return _dlpack.CPU, 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        code, versioned = _dlpack.type_code(self.dtype), bool(max_version and max_version[0] >= 1)
        if stream is not None and stream < _dlpack.NO_ORDER:
            raise ValueError(f"{stream} is not a CUDA stream")
        target = self.__dlpack_device__() if dl_device is None else tuple(dl_device)
        if target not in (self.__dlpack_device__(), (_dlpack.CPU, 0)):
            raise BufferError(f"an array on {self.device} cannot go to DLPack's device {target}")

        leaves_gpu = self._gpu is not None and target[0] == _dlpack.CPU
        must_copy = leaves_gpu or not self._is_addressable()
        if must_copy and copy is False:
            raise BufferError(f"this array on {self.device} cannot be exported without a copy")
        if self._is_read_only and not versioned and not (copy or must_copy):
            raise BufferError("only DLPack 1.0 and later can say that an array is read-only")
        array = self
        if leaves_gpu:
            array = to_device(to_host(self), _devices.device("cpu"))
        elif copy or must_copy:
            array = self.copy()
        if array._gpu:
            array._share(stream if stream and stream != _dlpack.NO_ORDER else _dlpack.LEGACY_STREAM)
        return array._capsule(code, versioned, array is not self)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self._is_on_cuda():
            raise AttributeError("only an array on a CUDA device has __cuda_array_interface__")
        self._share(_dlpack.LEGACY_STREAM)
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self._address if self.size else 0, self._is_read_only),
            "strides": None if self._is_dense() else self.strides,
            "stream": _dlpack.LEGACY_STREAM,
        }

    # Views.

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        rows = range(len(self))
        return iter(to_host(self)) if self.ndim == 1 else (self[row] for row in rows)

    def _view_at(self, index: Any) -> Array | None:
        """None unless `index` is a field's name, or has only integers, slices, None and `...`."""
        if isinstance(index, str):
            fields = self.dtype.fields
            if not fields or index not in fields:
                raise ValueError(f"the elements have no field named {index!r}")
            dtype, offset = fields[index][:2]
            return self._view(self._address + offset, self.shape, self.strides, dtype)
        items = index if isinstance(index, tuple) else (index,)
        if not _indexing.is_basic(items):
            return None
        offset, shape, strides = _indexing.view_of(self.shape, self.strides, items)
        return self._view(self._address + offset, shape, strides, self.dtype)

    def __getitem__(self, index: Any) -> Any:
        """One element comes to the host, as a NumPy scalar."""
        if (view := self._view_at(index)) is not None:
            items = index if isinstance(index, tuple) else (index,)
            keeps_rank = any(item is ... for item in items) and not self._is_scalar
            return view if view.shape or keeps_rank else view._value()
        if isinstance(index, Array | np.ndarray) and index.ndim == 1:
            return _compute(_gather, self, index)
        return to_device(to_host(self)[_on_host(index)], self.device)

    def __setitem__(self, index: Any, values: Any) -> None:
        if self._is_scalar or self._is_read_only:
            raise ValueError("assignment destination is read-only")
        view = self._view_at(index)
        if view is None:
            assign(self, _on_host(values), _on_host(index))
        elif view.dtype.names and not isinstance(values, Array | np.ndarray | np.void | list):
            record = np.zeros((), view.dtype)
            _records.store(record, values, element_of(view.dtype))
            assign(view, record)
        elif view._gpu and view.shape and isinstance(values, Array) and values._gpu is view._gpu:
            _compute(_fill, view, values)
        else:
            assign(view, _on_host(values))

    def __getattr__(self, name: str) -> Any:
        if name in (self.dtype.names or ()):
            return self[name]
        hint = "; np.asarray gives an array that has" if hasattr(np.ndarray, name) else ""
        raise AttributeError(f"a sarek.Array has no attribute {name!r}{hint}")

    def __setattr__(self, name: str, values: Any) -> None:
        if name not in (self.dtype.names or ()) or hasattr(Array, name):
            raise AttributeError(f"cannot set the attribute {name!r} of a sarek.Array")
        self[name] = values

    @property
    def T(self) -> Array:
        return self._view(self._address, self.shape[::-1], self.strides[::-1], self.dtype)

    def reshape(self, *shape: Any) -> Array:
        """A view where NumPy's would be, and otherwise a copy."""
        sizes = np.broadcast_to(False, self.shape).reshape(*shape).shape
        strides = _indexing.reshaped_strides(self.shape, self.strides, sizes, self.itemsize)
        if strides is None or self._is_scalar:
            return self.copy().reshape(sizes)
        return self._view(self._address, sizes, strides, self.dtype)

    def ravel(self) -> Array:
        is_row_major = self._view(0, self.shape, self.strides, self.dtype)._is_dense()
        return (self if is_row_major else self.copy()).reshape(-1)

    # Arithmetic.

    def copy(self) -> Array:
        if self._gpu and self.shape and self._is_addressable():
            result: Array = _compute(_identity, self)
            return result
        return to_device(to_host(self), self.device)

    def astype(self, dtype: DTypeLike) -> Any:
        return _compute(_convert, self, dtype=dtype_of(element_of(dtype)))

    sum, prod = _reduction(np.sum), _reduction(np.prod)
    mean, cumsum = _reduction(np.mean), _reduction(np.cumsum)
    min, max = _reduction(np.min), _reduction(np.max)
    argmin, argmax = _reduction(np.argmin), _reduction(np.argmax)
    any, all = _reduction(np.any), _reduction(np.all)

    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)
    __eq__, __ne__ = _binary(np.equal), _binary(np.not_equal)
    __lt__, __le__ = _binary(np.less), _binary(np.less_equal)
    __gt__, __ge__ = _binary(np.greater), _binary(np.greater_equal)
    __add__, __radd__, __iadd__ = _arithmetic(np.add)
    __sub__, __rsub__, __isub__ = _arithmetic(np.subtract)
    __mul__, __rmul__, __imul__ = _arithmetic(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic(np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic(np.floor_divide)
    __mod__, __rmod__, __imod__ = _arithmetic(np.remainder)
    __pow__, __rpow__, __ipow__ = _arithmetic(np.power)
    __matmul__, __rmatmul__, __imatmul__ = _arithmetic(np.matmul)
    __and__, __rand__, __iand__ = _arithmetic(np.bitwise_and)
    __or__, __ror__, __ior__ = _arithmetic(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _arithmetic(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _arithmetic(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _arithmetic(np.right_shift)


def _on_host(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_on_host, value))
    return value._value() if isinstance(value, Array) else value


def _identity(x: Any) -> Any:
    return x


def _unpickle(host: HostArray) -> Array:
    return to_device(host, _devices.device("cpu"))
