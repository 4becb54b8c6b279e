# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""AMD's hand-written kernels and their measured times, from a ROCm/aiter checkout."""
