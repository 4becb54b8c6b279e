// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whether a kernel fits its target. None of these functions changes a module or
// lets a diagnostic out.

#ifndef PUMICE_DRIVER_FIT_H
#define PUMICE_DRIVER_FIT_H

#include "mlir/IR/BuiltinOps.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/MLIR.h"

namespace pumice {

struct LdsFit {
  /// In bytes; 0 where it is not known.
  int64_t needed = 0, available = 0;
  /// Why the answer is no.
  std::optional<FailureInfo> refusal = std::nullopt;
};

/// For two chained contractions of `element`, at the smallest config that holds
/// the second result, `width` columns wide, as one tile.
LdsFit getChainLdsFit(int64_t width, StringRef arch, Type element);

/// For a `migraphx` or `rock` module, on its own target. Its config, if it has
/// one, must fit without being shrunk. The bytes of a first choice are exact
/// only once LLVM has shown that it does not spill, but whether it fits is the
/// same.
LdsFit getModuleLdsFit(ModuleOp module, bool isExact);

/// Whether `module` compiles when it is given `config`, which may shrink.
bool compilesWith(ModuleOp module, StringRef config);

} // namespace pumice

#endif // PUMICE_DRIVER_FIT_H
