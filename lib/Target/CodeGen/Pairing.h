// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_TARGET_CODEGEN_PAIRING_H
#define PUMICE_LIB_TARGET_CODEGEN_PAIRING_H

#include "pumice/Target/Target.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace pumice {

/// Reorders runs of multiply-adds so that neighbours can be issued as a pair.
/// Expects allocated registers, and no pairs yet.
void pairMultiplyAdds(llvm::MachineFunction &function, const Family &family);

} // namespace pumice

#endif // PUMICE_LIB_TARGET_CODEGEN_PAIRING_H
