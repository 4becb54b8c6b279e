// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the parts of tuning share: a kernel's problems on its machine, and a way
// to try things on it without being heard.

#ifndef PUMICE_TUNING_KERNEL_H
#define PUMICE_TUNING_KERNEL_H

#include "pumice/Support/Diagnostics.h"
#include "pumice/Tiling/TilingPlan.h"

namespace pumice {

/// A `rock` kernel, as tuning sees it.
struct TunableKernel {
  func::FuncOp function;
  SmallVector<Problem, 1> problems;
  Machine machine;

  /// Reports a function that is no such kernel, or has no target.
  static FailureOr<TunableKernel> get(func::FuncOp function);

  /// Likewise for the function of `module`, which is verified, and lowered in
  /// place if it is still `migraphx`.
  static FailureOr<TunableKernel> lower(ModuleOp module);

  /// The problem that configs are chosen for.
  const Problem &getLeading() const;

  /// The least LDS that one stage of operand tiles would take if they were as
  /// large as `config` says, however small the problem.
  int64_t getWrittenLdsBytes(const PerfConfig &config) const;

  /// Whether the model expects `config` to need no spills.
  bool fitsRegisters(const PerfConfig &config) const;

  int64_t getAvailableLdsBytes() const {
    return machine.target->family.ldsBytes;
  }
};

} // namespace pumice

#endif // PUMICE_TUNING_KERNEL_H
