"""Tells the extension module where to ask what it does not know."""

from . import _arguments, _array, _devices, _dlpack, _errors, _native, _staging

_native.set_hooks(
    array_class=_array.Array,
    chosen_device=_devices.chosen,
    open_device=_devices.device,
    element_of_dtype=_arguments.element_of_dtype,
    dtype_of_dlpack=_dlpack.dtype_of_dlpack,
    handling_of=_arguments.handling_of,
    static_type=_arguments.static_type,
    stage=_staging.Staging,
    exception_for=_errors.exception_for,
)
