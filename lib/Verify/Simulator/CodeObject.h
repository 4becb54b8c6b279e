// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Does the loader's work: maps the segments of a code object, and reads one
// kernel's descriptor and metadata.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_CODEOBJECT_H
#define PUMICE_LIB_VERIFY_SIMULATOR_CODEOBJECT_H

#include "Chip.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace pumice::sim {

/// An entry of the metadata's argument list.
struct KernelArgument {
  /// Such as "global_buffer" or "hidden_block_count_x".
  std::string kind;
  uint64_t offset = 0, size = 0;
};

struct Kernel {
  std::string name;
  /// The chip that it was built for.
  const Chip *chip = nullptr;
  /// The loaded segments, each at its virtual address. It may end before the
  /// zeros of the workspace.
  std::vector<uint8_t> image;
  /// The workspace: the segments that the kernel may write.
  uint64_t workspaceBegin = 0, workspaceEnd = 0;
  /// The executable segment that holds the kernel, and its first instruction.
  uint64_t codeBegin = 0, codeEnd = 0, entry = 0;
  llvm::amdhsa::kernel_descriptor_t descriptor = {};

  unsigned waveSize = 64;
  /// The waves of a workgroup may be on different CUs.
  bool spansCus = false;
  /// The registers may have ECC, with which a load cannot fill half of one.
  bool mayHaveEcc = false;
  /// The registers that instructions may name, and what a wave is charged.
  unsigned vgprs = 0, agprs = 0, chargedVgprs = 0;
  /// Where the AGPRs start in a file that holds both kinds; else `vgprs`.
  unsigned accumOffset = 0;
  /// From the descriptor, which may leave it at 0, or else from the metadata.
  uint64_t kernargBytes = 0;

  // These keep their defaults if there is no metadata.
  std::vector<KernelArgument> arguments;
  uint64_t maxWorkgroupSize = 1024;
  std::vector<uint64_t> requiredWorkgroupSize;

  uint64_t getWorkspaceBytes() const { return workspaceEnd - workspaceBegin; }
  /// What the workspace starts with when it is loaded. The rest is zero.
  llvm::ArrayRef<uint8_t> getWorkspaceData() const {
    return llvm::ArrayRef(image)
        .drop_front(workspaceBegin)
        .take_front(getWorkspaceBytes());
  }
  /// At most 8 of those bytes, as a number.
  uint64_t getLoadedValue(uint64_t offset, unsigned bytes) const;
  /// clang gives each HIP code object a byte, which is too small for a counter.
  bool mayKeepCounters() const { return getWorkspaceBytes() >= 4; }
};

llvm::Expected<Kernel> loadKernel(llvm::ArrayRef<uint8_t> codeObject,
                                  llvm::StringRef symbol);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_CODEOBJECT_H
