// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_SCHEDULE_REGISTERCOSTS_H
#define PUMICE_SCHEDULE_REGISTERCOSTS_H

namespace pumice {

struct Schedule;

/// The constants of the estimate of registers, fitted to compiled kernels.
struct RegisterCosts {
  static const RegisterCosts &get(const Schedule &schedule);

  /// Addresses and temporaries: of a loop, of straight code, and of a chain.
  double loop, straight, chain;
  /// For each register of loads: prefetched for LDS, not prefetched, and
  /// prefetched as fragments.
  double prefetched, loaded, fragments;
  /// For each load: of a gathered vector, of a gathered element, of a patch.
  double gathered, gatheredSingly, patch;
  /// For each register of the operand that stays and of the fragments that
  /// stream past it, and for each read along K, up to four.
  double staying, streaming, read;
  /// For each register of fragments that one buffer forces out early, and for
  /// each that an operand takes once it is widened.
  double drained, widened;
  /// In a chain, for each register of the first result, of a resident operand,
  /// of the rows' state and of what the scores load.
  double scores, resident, row, bias;
  /// For waves that share rows, for a mask, and for each result of a chain
  /// without a loop.
  double sharedRows, masked, overlap;
  /// After the loops: once, and for each operation on a result.
  double end, endArithmetic;
};

} // namespace pumice

#endif // PUMICE_SCHEDULE_REGISTERCOSTS_H
