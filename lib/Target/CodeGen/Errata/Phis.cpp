// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On gfx908, LLVM copies an accumulator that several phis use, right after its
// definition. If that is a phi too, the phis behind the copy are never
// eliminated, and LLVM ends the process when it comes to encode one.

#include "pumice/Target/Workarounds.h"

#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;

void pumice::gatherPhis(MachineFunction &function, const Family &) {
  for (MachineBasicBlock &block : function) {
    MachineBasicBlock::iterator first = block.getFirstNonPHI();
    for (MachineInstr &instruction :
         make_early_inc_range(make_range(first, block.end())))
      if (instruction.isPHI())
        block.splice(first, &block, instruction);
  }
}
