"""The C kernel. Each module here checks shapes and types, then hands one job to native/."""

from solegate.kernel._native import ffi, lib

__all__ = ["ffi", "lib"]
