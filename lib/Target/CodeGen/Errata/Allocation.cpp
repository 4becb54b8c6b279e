// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM spills scalar registers to the lanes of vector registers, and allocates
// those from a small pool. When the pool runs out it splits and spills them in
// turn, and can then delete every write to one that is still read.

#include "pumice/Target/Workarounds.h"

#include "Instruction.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace pumice::errata;

void pumice::reserveSpillLanes(MachineFunction &function, const Family &) {
  // The size of LLVM's pool, and half the fewest registers that a thread has.
  constexpr size_t kPool = 10, kMostReserved = 32;
  unsigned spill = findOpcode(function, "SI_SPILL_S32_TO_VGPR").getOpcode();
  SmallDenseSet<Register, 16> carriers;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instr : block)
      if (instr.getOpcode() == spill)
        carriers.insert(instr.getOperand(0).getReg());
  if (carriers.size() > kPool && carriers.size() <= kMostReserved)
    function.getFunction().addFnAttr("amdgpu-prealloc-sgpr-spill-vgprs");
}

void pumice::checkNoValueIsLost(MachineFunction &function, const Family &) {
  const MachineRegisterInfo &registers = function.getRegInfo();
  for (unsigned index : seq(registers.getNumVirtRegs())) {
    Register reg = Register::index2VirtReg(index);
    if (registers.def_empty(reg) &&
        any_of(registers.use_nodbg_operands(reg),
               [](const MachineOperand &use) { return use.readsReg(); }))
      return function.getFunction().getContext().emitError(
          "its register allocator has lost a value that it spilled; choose a "
          "config with smaller tiles");
  }
}
