// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The few workgroups that are traced, and how they stand for the whole grid.
//
// They are of the shortest, the longest and some middle lengths. The rest are
// interpolated by their probed length. Where workgroups merge, these samples
// are bodies, and after them come the shortest and longest tail of each level.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SAMPLING_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SAMPLING_H

#include "Model/Merges.h"
#include "Model/Requests.h"

namespace pumice::sim {

class Sampling {
public:
  /// A weight for each sample.
  using Blend = llvm::SmallVector<double, 4>;

  Sampling(const Dispatch &dispatch, const Options &options,
           const Merges &merges);

  /// Those that must be traced, shortest first.
  llvm::ArrayRef<uint64_t> getWorkgroups() const { return workgroups; }

  /// Fills in the traces where workgroups merge. No real run can, since that
  /// has the tails in whichever workgroups come last.
  llvm::Error traceMerges(const Options &options);

  /// To be called once `traces` are filled in.
  void digest(const Options &options, const Occupancy &occupancy);

  bool areEqual() const { return llvm::all_equal(sampleLengths); }
  uint64_t getLength(uint64_t workgroup) const;
  Blend getBlend(uint64_t length) const;
  Blend getTailBlend(const Merges::Counter &counter) const;
  bool isTail(unsigned sample) const { return sample >= workgroups.size(); }
  /// The blend of the average workgroup, with its share of the tails.
  const Blend &getAverage() const { return average; }
  /// The sample that is most like `workgroup`, and how much longer that one is.
  std::pair<unsigned, double> findNearest(uint64_t workgroup) const;

  /// Scales a figure of each sample's to the whole launch.
  double sumOverGrid(llvm::function_ref<double(unsigned sample)> get) const;

  const Merges &merges;
  std::vector<Stream> streams;
  /// For each sample.
  std::vector<WorkgroupTrace> traces;
  std::vector<Requests> requests;

private:
  struct Tail {
    unsigned level;
    uint64_t length;
    WorkgroupTrace trace;
  };

  void chooseSamples();

  const Dispatch &dispatch;
  std::vector<uint64_t> lengths, workgroups, sampleLengths;
  /// By level, and then by length.
  std::vector<Tail> tails;
  Blend average;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_SAMPLING_H
