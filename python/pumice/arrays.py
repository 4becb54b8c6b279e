# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What a launch needs to know of NumPy's, CuPy's and PyTorch's arrays.

None of these packages is imported here unless an array of it has been seen.
"""

import abc
import importlib
import sys
from typing import Any, NamedTuple

from pumice.devices import Gpu
from pumice.errors import InvalidError, UnavailableError

Numbers = tuple[int, ...]


class Layout(NamedTuple):
    dtype: str
    shape: Numbers
    # In elements.
    strides: Numbers


class Library(abc.ABC):
    name: str

    @abc.abstractmethod
    def get_gpu(self, array: Any) -> Gpu | None:
        """None for the host's memory."""

    @abc.abstractmethod
    def get_layout(self, array: Any) -> Layout: ...

    @abc.abstractmethod
    def get_address(self, array: Any) -> int: ...

    @abc.abstractmethod
    def allocate(self, layout: Layout, size: int, gpu: Gpu | None) -> Any:
        """`size` is the bytes that the layout spans."""

    def holds(self, array: Any, size: int) -> bool:
        """Whether the memory behind `array` has not been cut short of these bytes."""
        return True

    def get_stream(self, gpu: Gpu) -> tuple[int, bool]:
        """The current stream, and whether a graph is capturing it."""
        raise InvalidError(f"{self.name} has no streams")


class NumPy(Library):
    name = "NumPy"

    def get_gpu(self, array: Any) -> Gpu | None:
        return None

    def get_layout(self, array: Any) -> Layout:
        dtype, size = array.dtype, array.itemsize or 1
        if any(stride % size for stride in array.strides):
            raise InvalidError("has strides that are no whole elements; copy it")
        if hasattr(array, "mask"):
            raise InvalidError("is masked; fill it first")
        name = dtype.name if dtype.isnative else f"byte-swapped {dtype.name}"
        return Layout(name, array.shape, tuple(x // size for x in array.strides))

    def get_address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def allocate(self, layout: Layout, size: int, gpu: Gpu | None) -> Any:
        numpy, dtype = _require("numpy"), _get_numpy_dtype(layout.dtype)
        strides = [stride * dtype.itemsize for stride in layout.strides]
        return numpy.ndarray(layout.shape, dtype, numpy.zeros(size, "u1"), 0, strides)


class CuPy(NumPy):
    name = "CuPy"

    def get_gpu(self, array: Any) -> Gpu | None:
        return Gpu(sys.modules["cupy"].cuda.runtime.is_hip, array.device.id)

    def get_address(self, array: Any) -> int:
        return int(array.data.ptr)

    def allocate(self, layout: Layout, size: int, gpu: Gpu | None) -> Any:
        assert gpu
        cupy, dtype = sys.modules["cupy"], _get_numpy_dtype(layout.dtype)
        strides = tuple(stride * dtype.itemsize for stride in layout.strides)
        with cupy.cuda.Device(gpu.ordinal):
            return cupy.ndarray(layout.shape, dtype, cupy.cuda.alloc(size), strides)

    def get_stream(self, gpu: Gpu) -> tuple[int, bool]:
        stream = sys.modules["cupy"].cuda.get_current_stream(gpu.ordinal)
        # CuPy cannot capture on AMD's GPUs, and refuses the question.
        return stream.ptr, bool(stream.ptr and not gpu.is_amd and stream.is_capturing())


class PyTorch(Library):
    name = "PyTorch"

    def get_gpu(self, array: Any) -> Gpu | None:
        if array.is_cuda:
            return Gpu(bool(sys.modules["torch"].version.hip), array.get_device())
        if not array.is_cpu:
            raise InvalidError(f"is on '{array.device}'; move it to 'cuda' or 'cpu'")
        return None

    def get_layout(self, array: Any) -> Layout:
        if array.layout != sys.modules["torch"].strided or array.is_neg():
            raise InvalidError("is sparse or lazily negated; make a dense copy")
        dtype = str(array.dtype).removeprefix("torch.")
        return Layout(dtype, tuple(array.shape), array.stride())

    def get_address(self, array: Any) -> int:
        return int(array.data_ptr())

    def holds(self, array: Any, size: int) -> bool:
        end = array.storage_offset() * array.itemsize + size
        return not size or bool(end <= array.untyped_storage().nbytes())

    def allocate(self, layout: Layout, size: int, gpu: Gpu | None) -> Any:
        torch = sys.modules["torch"]
        dtype, device = getattr(torch, layout.dtype), gpu.ordinal if gpu else "cpu"
        return torch.empty_strided(
            layout.shape, layout.strides, dtype=dtype, device=device
        )

    def get_stream(self, gpu: Gpu) -> tuple[int, bool]:
        cuda = sys.modules["torch"].cuda
        stream = cuda.current_stream(gpu.ordinal).cuda_stream
        if not stream:
            return stream, False
        with cuda.device(gpu.ordinal):
            return stream, cuda.is_current_stream_capturing()


NUMPY, PYTORCH = NumPy(), PyTorch()
_LIBRARIES = [
    ("torch", "Tensor", PYTORCH),
    ("numpy", "ndarray", NUMPY),
    ("cupy", "ndarray", CuPy()),
]


def get_library(array: object) -> Library:
    for module, kind, library in _LIBRARIES:
        if isinstance(array, getattr(sys.modules.get(module), kind, ())):
            return library
    raise InvalidError(
        f"is a {type(array).__name__}; give an array of NumPy, CuPy or PyTorch"
    )


def _require(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise UnavailableError(f"the results need {package}; install it") from error


def _get_numpy_dtype(name: str) -> Any:
    is_extra = name.startswith(("bfloat", "float8"))
    package = _require("ml_dtypes" if is_extra else "numpy")
    return _require("numpy").dtype(getattr(package, name))
