// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// RDNA issues two multiply-adds as one if their registers are in different
// banks. LLVM pairs only neighbours, and allocates with no thought of banks. A
// dot has many that are independent, so nearly each finds a partner nearby.

#include "Pairing.h"

#include "Errata/Instruction.h"
#include "pumice/Target/Errata.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::errata;

/// How far ahead a partner is looked for.
static constexpr size_t kWindow = 32;

static bool isMultiplyAdd(const Operation &operation) {
  return operation.name == "V_FMAC_F32_e32" &&
         operation.getSource(0).isVector();
}

static bool canPair(const Operation &first, const Operation &second,
                    bool swapsFactors, unsigned banks) {
  return first.writes[0].first % 2 != second.writes[0].first % 2 &&
         all_of(seq(2), [&](size_t index) {
           return first.getSource(index).first % banks !=
                  second.getSource(index ^ swapsFactors).first % banks;
         });
}

static bool areIndependent(const Operation &a, const Operation &b) {
  return !overlap(a.writes, b.reads) && !overlap(a.reads, b.writes) &&
         !overlap(a.writes, b.writes);
}

/// Moves a partner for `run[0]` right behind it, if there is one.
static bool findPartner(MutableArrayRef<Operation> run, unsigned banks) {
  for (size_t index = 1; index < std::min(run.size(), kWindow); ++index) {
    Operation &other = run[index];
    if (!isMultiplyAdd(other) ||
        !all_of(run.take_front(index), [&](const Operation &earlier) {
          return areIndependent(earlier, other);
        }))
      continue;
    bool swaps = !canPair(run[0], other, false, banks);
    if (swaps && !canPair(run[0], other, true, banks))
      continue;
    if (swaps) {
      MachineOperand &x = other.instr->getOperand(1),
                     &y = other.instr->getOperand(2);
      Register first = x.getReg();
      x.setReg(y.getReg());
      y.setReg(first);
    }
    if (index > 1)
      other.instr->moveBefore(run[1].instr);
    std::rotate(&run[1], &other, &other + 1);
    return true;
  }
  return false;
}

void pumice::pairMultiplyAdds(MachineFunction &function, const Family &family) {
  if (!family.hasDualIssue)
    return;
  unsigned banks = family.has(Erratum::DualIssueParity) ? 2 : 4;
  Decoder decoder(function);
  SmallVector<Operation, 0> run;
  auto endRun = [&] {
    for (size_t index = 0; index + 1 < run.size();)
      index += 1 + (isMultiplyAdd(run[index]) &&
                    findPartner(MutableArrayRef(run).drop_front(index), banks));
    run.clear();
  };
  for (MachineBasicBlock &block : function) {
    for (MachineInstr &instr : make_early_inc_range(block)) {
      StringRef name = getName(instr);
      if (name != "V_FMAC_F32_e32" && !name.starts_with("DS_READ_B")) {
        endRun();
        continue;
      }
      // Another instruction may become the last to read a register.
      instr.clearKillInfo();
      run.push_back(decoder.decode(instr));
    }
    endRun();
  }
}
