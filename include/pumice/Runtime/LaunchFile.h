// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A launch file is the JSON that says how to start one kernel of a code
// object: the grid, the LDS to add and the place and role of each argument.

#ifndef PUMICE_RUNTIME_LAUNCHFILE_H
#define PUMICE_RUNTIME_LAUNCHFILE_H

#include "pumice/Runtime/SizeRules.h"
#include "pumice/Support/DataType.h"
#include "pumice/Support/TensorMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Error.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace pumice {

struct LaunchArgument {
  /// An input or an output is a pointer. The other two are passed as `value`.
  enum class Role : uint8_t { Input, Output, Hidden, Scalar };

  std::string name;
  Role role = Role::Input;
  /// The place in the kernel argument segment, in bytes.
  uint32_t offset = 0;
  uint32_t size = 8;
  /// The output must be cleared before each launch.
  bool zeroPrefill = false;
  uint64_t value = 0;

  // All that follows is optional.
  std::optional<DataType> dtype;
  std::optional<std::vector<int64_t>> shape;
  /// In elements. Empty means packed, in C order.
  std::vector<int64_t> strides;
  /// The size of the buffer, where `dtype` and `shape` do not give it.
  std::optional<uint64_t> bytes;
  /// A .npy file in the logical shape, relative to the launch file: an input's
  /// data, or the expected value of an output.
  std::string file;
  /// An output matches if |got - expected| <= atol + rtol * |expected|.
  std::optional<double> rtol, atol;

  bool isBuffer() const { return role == Role::Input || role == Role::Output; }

  /// `strides`, or the packed ones of `shape`.
  std::vector<int64_t> getStrides() const;

  /// `bytes`, or else the span of the elements, if that is known.
  std::optional<uint64_t> getBufferBytes() const;
};

struct LaunchFile {
  std::string arch;
  /// The path of the code object, relative to the launch file.
  std::string hsaco;
  std::string symbol;
  /// In workgroups.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  /// In work-items.
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t waveSize = 0;
  uint32_t dynamicLdsBytes = 0;
  uint32_t kernargBytes = 0;
  std::vector<LaunchArgument> args;

  // Pumice's own kernels add these.
  std::optional<bool> anyWaveSize;
  std::optional<std::string> perfConfig;
  std::optional<uint32_t> ldsBytes;
  /// The global memory that the code object owns. With any, two launches of one
  /// loaded copy must not overlap.
  uint64_t workspaceBytes = 0;
  /// The multiplications and additions of its contractions, for TFLOPS.
  std::optional<uint64_t> operations;
  /// On sm_90a, what the kernel takes after `args`.
  std::vector<TensorMap> tensorMaps;
  /// Set if the kernel takes sizes. All the above then describes the launch at
  /// some values of them, which at first are the typical ones.
  std::shared_ptr<const SizeRules> dynamic;

  auto getBuffers() const {
    return llvm::make_filter_range(args,
                                   std::mem_fn(&LaunchArgument::isBuffer));
  }
};

/// Unknown keys are ignored.
llvm::Expected<LaunchFile> parseLaunchFile(llvm::StringRef json);
llvm::Expected<LaunchFile> readLaunchFile(llvm::StringRef path);

void printLaunchFile(const LaunchFile &launch, llvm::raw_ostream &os);
llvm::Error writeLaunchFile(const LaunchFile &launch, llvm::StringRef path);

} // namespace pumice

#endif // PUMICE_RUNTIME_LAUNCHFILE_H
