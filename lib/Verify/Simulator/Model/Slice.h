// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs one wave of a workgroup at a small part of the usual cost, by
// executing only the instructions that can affect a branch or some chosen
// addresses. For most kernels these are a few scalar ones in each loop trip.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SLICE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SLICE_H

#include "Wave.h"

#include "Dispatch.h"

namespace pumice::sim {

class Slice {
public:
  /// `accesses` are vector memory instructions, by their index.
  explicit Slice(const Dispatch &dispatch,
                 llvm::ArrayRef<uint32_t> accesses = {});

  /// One that also takes tickets, and passes them through the LDS.
  static Slice withTickets(const Dispatch &dispatch);

  /// Goes to the wave's next instruction in the slice, and executes it. Returns
  /// the cycles that it takes to issue all up to and including that one.
  uint64_t advance(Wave &wave) const {
    Hop hop = hops[wave.pc];
    wave.pc = hop.to + 1;
    wave.current = program.instructions[hop.to].get();
    wave.current->execute(wave);
    return hop.cycles;
  }

private:
  Slice(const Dispatch &dispatch, const llvm::BitVector &slice);

  struct Hop {
    uint32_t to = 0;
    uint64_t cycles = 0;
  };

  const Program &program;
  /// From each instruction.
  std::vector<Hop> hops;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SLICE_H
