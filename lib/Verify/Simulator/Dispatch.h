// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A launch, checked and laid out in device memory: all that its workgroups
// share. Nothing here changes once they run, but for the bytes of the outputs,
// of which the workspace is one.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_DISPATCH_H
#define PUMICE_LIB_VERIFY_SIMULATOR_DISPATCH_H

#include "Isa/Program.h"
#include "Memory.h"

namespace pumice::sim {

struct Dispatch {
  static llvm::Expected<std::unique_ptr<Dispatch>> create(const Launch &launch);

  /// The chip that runs the kernel, which may have been built for its family.
  const Chip *chip = nullptr;
  Kernel kernel;
  Program program;
  GlobalMemory memory;
  /// Used if the caller keeps none.
  Workspace ownWorkspace;

  std::array<uint32_t, 3> grid = {}, block = {};
  uint64_t workgroups = 0;
  unsigned workItems = 0, waves = 0;
  unsigned ldsBytes = 0, scratchBytes = 0;

  std::vector<uint8_t> kernarg, packet;
  /// What every wave starts with in s0 and up.
  std::vector<uint32_t> userSgprs;

  std::array<uint32_t, 3> getCoordinates(uint64_t workgroup) const {
    return {uint32_t(workgroup % grid[0]),
            uint32_t(workgroup / grid[0] % grid[1]),
            uint32_t(workgroup / grid[0] / grid[1])};
  }
  /// Such as "workgroup (2, 0, 0)".
  std::string describeWorkgroup(uint64_t workgroup) const;
  /// Such as "wave 1 of workgroup (2, 0, 0)".
  std::string describeWave(uint64_t workgroup, unsigned wave) const;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_DISPATCH_H
