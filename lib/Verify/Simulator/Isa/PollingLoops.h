// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the loops in which a wave waits for another workgroup to set a flag:
//
//   again: s_load_dword s0, s[2:3], 0 glc
//          s_waitcnt lgkmcnt(0)
//          s_cmp_eq_u32 s0, 0
//          s_cbranch_scc1 again
//
// Samples write nothing, so there the flag would never come. They leave such a
// loop at its first test, as if the other workgroup had been on time.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_POLLINGLOOPS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_POLLINGLOOPS_H

#include "Isa/Program.h"

namespace pumice::sim {

/// Sets Instruction::pollExit. A loop polls if it has one conditional branch,
/// its only access is a coherent load from an address that does not change,
/// and the branch depends on the loaded value.
void markPollingLoops(Program &program);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_POLLINGLOOPS_H
