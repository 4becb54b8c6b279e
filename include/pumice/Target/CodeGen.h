// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From LLVM IR to a code object, in this process. Any number of threads may
// compile at once, each with a context of its own.

#ifndef PUMICE_TARGET_CODEGEN_H
#define PUMICE_TARGET_CODEGEN_H

#include "pumice/Target/Target.h"

namespace llvm {
class Module;
} // namespace llvm

namespace pumice {

/// PTX is both the assembly and the code object of its target.
enum class CodeForm : uint8_t { LLVM, Assembly, CodeObject };

/// Those features of `arch` that its chip has, such as "-xnack". LLVM would
/// warn about the others.
llvm::SmallVector<llvm::StringRef> getChipFeatures(const Arch &arch);

/// Links the device library into `module`, optimises it, and gives it in
/// `form`.
llvm::Expected<std::string> generateCode(llvm::Module &module, const Arch &arch,
                                         CodeForm form);

} // namespace pumice

#endif // PUMICE_TARGET_CODEGEN_H
