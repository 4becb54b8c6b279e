// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rewrites of machine code that keep it clear of a family's errata. They run
// between the passes of LLVM's own back end.

#ifndef PUMICE_TARGET_WORKAROUNDS_H
#define PUMICE_TARGET_WORKAROUNDS_H

#include "pumice/Target/Errata.h"
#include "pumice/Target/Target.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace pumice {

/// Moves each phi back to the top of its block. Expects SSA form.
void gatherPhis(llvm::MachineFunction &function, const Family &family);

/// Copies the operands that an instruction would misread into registers where
/// it will not. Expects SSA form, with constants already folded.
void copyUnsafeOperands(llvm::MachineFunction &function, const Family &family);

/// Has the vector registers that hold spilled scalars set aside, if they would
/// otherwise be spilled too. Expects the spills of scalars to be lowered.
void reserveSpillLanes(llvm::MachineFunction &function, const Family &family);

/// Reports an error if a virtual register is read but never written. Expects a
/// register allocator to have run, and its rewriter not yet.
void checkNoValueIsLost(llvm::MachineFunction &function, const Family &family);

/// Puts an empty instruction between neighbours that must not be issued as a
/// pair. Expects allocated registers, and no pairs yet.
void separateUnsafePairs(llvm::MachineFunction &function, const Family &family);

/// Adds what a wave must begin with, and removes what it may not end with.
/// Expects clauses to be formed.
void fixEntryAndExit(llvm::MachineFunction &function, const Family &family);

/// Lets memory instructions read EXEC before a scalar instruction changes it.
/// No vector instruction may be removed afterwards.
void waitBeforeExecWrites(llvm::MachineFunction &function,
                          const Family &family);

/// Adds no-ops until every instruction has its wait states on every path. No
/// instruction may be moved or removed afterwards.
void padWaitStates(llvm::MachineFunction &function, const Family &family);

} // namespace pumice

#endif // PUMICE_TARGET_WORKAROUNDS_H
