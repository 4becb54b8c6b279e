// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs what a launch file describes on the simulator.

#ifndef PUMICE_RUNTIME_SIMULATEDLAUNCH_H
#define PUMICE_RUNTIME_SIMULATEDLAUNCH_H

#include "pumice/Runtime/LaunchFile.h"
#include "pumice/Support/Npy.h"
#include "pumice/Verify/Simulator/Simulator.h"

namespace pumice {

/// The simulator's form of `file`. It has a buffer for each input and output,
/// in order, with the stride gaps of outputs protected; the caller supplies
/// their `bytes`.
sim::Launch describeLaunch(const LaunchFile &file,
                           llvm::ArrayRef<uint8_t> codeObject);

/// Data for a synthetic buffer to repeat. An input's is random, because a
/// kernel may branch on it, and its length is prime, so that rows differ.
std::vector<uint8_t> makeSyntheticData(const LaunchArgument &arg);

/// Models the launch on synthetic data, whatever the size of its buffers.
llvm::Expected<sim::Stats> sampleLaunch(const LaunchFile &file,
                                        llvm::ArrayRef<uint8_t> codeObject,
                                        sim::Options options = {});

/// How an output compares with the file of its expected values.
struct OutputCheck {
  std::string name;
  uint64_t elements = 0, mismatches = 0;
  double largestError = 0;
  /// The place and both values of the first mismatch.
  std::string firstMismatch;
};

struct LaunchResult {
  sim::Stats stats;
  std::vector<OutputCheck> checks;
  /// By name, in their logical shape; only if they were asked for.
  std::vector<std::pair<std::string, NpyArray>> outputs;
  /// The launch file, and those that it names.
  std::vector<std::string> filesRead;
};

/// Runs the launch file at `path` on the data that it names, and on synthetic
/// data where it names none. Unless `options` asks for a sample, outputs are
/// compared with the expected values that it names. `sizes` are words such as
/// `rows=100`.
llvm::Expected<LaunchResult>
runLaunchFile(llvm::StringRef path, const sim::Options &options = {},
              bool keepOutputs = false, llvm::ArrayRef<std::string> sizes = {});

} // namespace pumice

#endif // PUMICE_RUNTIME_SIMULATEDLAUNCH_H
