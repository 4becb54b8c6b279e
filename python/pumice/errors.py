# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The three ways in which Pumice fails."""


class Error(Exception):
    """Any of them."""


class InvalidError(Error, ValueError):
    """The module or an argument is wrong."""


class UnsupportedError(Error, NotImplementedError):
    """The input is valid, but Pumice or the target cannot do it."""


class UnavailableError(Error, RuntimeError):
    """A device, a driver or a package that is needed is not there."""
