// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs an AMDGPU code object on the host, one instruction at a time.
//
// The simulator judges the compiler, so it shares no table with it: LLVM's
// disassembler decodes the final code, and all else is defined here. A launch
// gives results, checks for hazards that hardware would only sometimes show,
// counts what was executed and estimates the time. See docs/simulator.md.

#ifndef PUMICE_VERIFY_SIMULATOR_SIMULATOR_H
#define PUMICE_VERIFY_SIMULATOR_SIMULATOR_H

#include "pumice/Verify/Simulator/Stats.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Memory.h"

#include <optional>

namespace pumice::sim {

/// Zeroed host memory that costs nothing until a page of it is touched, for
/// buffers that are far bigger than the part that a test uses.
class LazyMemory {
public:
  static llvm::Expected<LazyMemory> allocate(uint64_t size);

  llvm::MutableArrayRef<uint8_t> getBytes() const {
    return {static_cast<uint8_t *>(block.base()), size};
  }

private:
  llvm::sys::OwningMemoryBlock block;
  uint64_t size = 0;
};

/// The bytes of a buffer that belong to the elements of a strided tensor.
struct ElementLayout {
  unsigned elementBytes = 1;
  std::vector<int64_t> shape;
  /// In elements.
  std::vector<int64_t> strides;
};

/// Global memory that a pointer refers to.
struct Buffer {
  enum class Role : uint8_t { Input, Output };
  /// The `syntheticSize` of a buffer whose size is not known, and the largest.
  static constexpr uint64_t kUnknownSize = 1ull << 39;

  std::string name;
  Role role = Role::Input;
  /// Where the kernel argument segment holds the pointer. Without one, the
  /// kernel finds the address in another buffer.
  std::optional<uint32_t> kernargOffset = 0;
  /// The caller's memory, which is read and written in place.
  llvm::MutableArrayRef<uint8_t> bytes;
  /// If set, the buffer has this size and is synthetic: it reads as `bytes`
  /// over and over, and stores to it are checked and then dropped.
  std::optional<uint64_t> syntheticSize;
  /// If set, a store to any other byte of the output is a hazard.
  std::optional<ElementLayout> writable;
  /// The device address is this far past a multiple of 4096.
  uint32_t misalignment = 0;
  /// The caller clears it before each launch, which adds to the modelled time.
  bool isPrefilled = false;
};

/// The device address of a launch's buffer `number`, less its misalignment.
uint64_t getBufferAddress(size_t number);

/// The writable memory of a loaded code object: its global variables. The first
/// launch that is given this loads it, and later ones find it as it was left.
/// Launches that share one must not overlap.
using Workspace = std::optional<LazyMemory>;

struct Launch {
  llvm::ArrayRef<uint8_t> codeObject;
  /// If null, the code object is loaded for this launch alone.
  Workspace *workspace = nullptr;
  std::string symbol;
  /// The chip. Empty means the one that the code object was built for.
  std::string arch;
  /// In workgroups.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  /// In work-items.
  std::array<uint32_t, 3> block = {1, 1, 1};
  /// If not 0, the kernel must have been built for this wave size.
  uint32_t waveSize = 0;
  uint32_t dynamicLdsBytes = 0;
  /// The arguments other than `buffers`; missing bytes at the end are zero.
  std::vector<uint8_t> kernarg;
  std::vector<Buffer> buffers;
  /// The multiplications and additions that the problem needs, for TFLOPS.
  std::optional<double> operations;
};

struct Options {
  /// Report missing waits and barriers, and stores to the wrong bytes. An
  /// access outside every buffer is an error regardless.
  bool hazards = true;
  /// With `hazards`, check the wait states on every path before running any.
  bool waitStates = true;
  /// Allow fewer of them where AMD's own kernels show that hardware needs
  /// fewer than the guides say. Pumice's kernels are held to the guides.
  bool allowsSlack = false;
  /// With `hazards`, a code object with a workspace runs its workgroups in an
  /// order that this shuffles, and then once more in the reverse order.
  uint64_t orderSeed = 0;
  /// The most instructions that one wave may execute.
  uint64_t stepLimit = 20'000'000;
  /// Run only the few workgroups that the time model needs, and write nothing.
  bool sample = false;
  /// If not empty, run only these workgroups, numbered with x fastest. The
  /// counters then cover just them.
  std::vector<uint64_t> workgroups;
  /// Fill in Stats::profile.
  bool profile = false;
  /// Host threads; 0 is one for each core. Results do not depend on it.
  unsigned threads = 0;
  /// The chip's compute units; 0 is those of its usual product.
  unsigned computeUnits = 0;
  /// The buffers start in the last-level cache if they fit, as when a launch is
  /// repeated on them. Otherwise they start in main memory.
  bool warm = false;
  /// Each changes some constants of the model, as in "launch=3,turnaround=100",
  /// and adds a time to Stats::whatIfMicroseconds.
  std::vector<std::string> whatIfs;
  /// Called after each workgroup of a full run, by one thread at a time.
  std::function<void(uint64_t done, uint64_t total)> progress;
};

/// Runs `launch`. A fault of the kernel or the launch is an invalid-input
/// error; a chip or instruction that is not simulated is an unsupported one.
/// Several threads may call this at once.
llvm::Expected<Stats> simulate(const Launch &launch,
                               const Options &options = {});

} // namespace pumice::sim

#endif // PUMICE_VERIFY_SIMULATOR_SIMULATOR_H
