// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_SCHEDULE_CYCLECOSTS_H
#define PUMICE_SCHEDULE_CYCLECOSTS_H

#include "pumice/Target/Target.h"

namespace pumice {

/// The constants of the config model. They are fitted to the simulator's times
/// and to its ranking of tuning spaces, so their names say only roughly what
/// they measure. A cycle here is one of a clock that never slows down.
struct CycleCosts {
  static const CycleCosts &get(const Family &family);

  /// Vector instructions of a thread: for a trip, and more with two buffers.
  double trip, secondBuffer;
  /// For a load, and more for a gathered vector, a gathered element and each
  /// division.
  double load, gather, gatherSingly, division;
  /// For an element that is transposed, a register that is prefetched as a
  /// fragment, an operation on an operand, and one after the loop.
  double shuffle, fragmentCopy, fused, epilogue;
  /// In attention: for a score, an operation on it, a row of them, and a
  /// register that is copied across lanes.
  double score, scoreOperation, row, copy;
  /// For the addresses of a kernel, of each load, and of each that gathers.
  double start, startLoad, startGather;
  /// Cycles of a wave for a vector instruction, an LDS access and a load, and
  /// those that the matrix unit idles after an instruction.
  double vectorIssue, ldsIssue, loadIssue, matrixGap;
  /// The share of a chain's issuing that nothing hides.
  double exposedIssue;
  /// Factors on the cycles of LDS and of its conflicts; on the cache's
  /// requests, and the further ones of fragments and of interleaved taps; on
  /// its misses; and on stores from 16 and from 32 rows, and the rest of their
  /// lines.
  double lds, conflict, request, fragmentRequest, interleaving, miss, store,
      wideStore, partialStore;
  /// The factor on conflicts where 32 pixels are read from rows of a patch that
  /// were arranged for 16.
  double wideConflict;
  /// The bytes of lines at which half are gone by the next trip.
  double cacheBytes;
  /// Cycles of a trip: those that it waits for memory without a prefetch, and
  /// the least that it takes with one.
  double memory, prefetch;
  /// Those that it waits for fragments from memory, for a gather's scalars, at
  /// barriers with two buffers and with one, and for rows that waves share.
  double fragmentWait, gatherWait, barrier, singleBarrier, sharedRows;
  /// For one buffer: the factor on the writes' time, and the share of the
  /// multiplications that hides it. Then the wait for each request of
  /// fragments, the share of the loads' time that is exposed without a
  /// prefetch, and the cycles that a launch starts and ends with.
  double writeWait, writeShadow, fragmentQueue, loadWait, launch;
  /// The powers of the norms: within a wave, in a chain, at the ends, more for
  /// a second wave on the SIMD, among workgroups, and between their waiting and
  /// their work.
  double inWave, inChain, inEnds, perWave, amongGroups, hiding;
  /// What other workgroups leave exposed of the ends: in the last round, and in
  /// one before it. And the rounds lost to workgroups of unequal length.
  double lastEnds, earlierEnds, imbalance;
  /// For a split that merges: the cycles of an arrival, and of its turn at the
  /// counter; those that the last to arrive waits for a stack of states, and
  /// takes for each of their bytes; and the factor on the stores of a state.
  double arrival, turn, stackWait, mergeByte, stateStore;
  /// For each step of a dot, and each element that its producer leaves in LDS.
  double stepWait, handOver;
  /// Cycles of a whole launch: to start it, to fetch each instruction of its
  /// code, and to clear the outputs of a split.
  double kernel = 0, fetch = 0, prefill = 0;
  /// The cycles that a unit at its power limit takes for a cycle of a matrix
  /// unit, in a 16x16 and in a 32x32 instruction; for a wave's vector
  /// instruction; for a cycle of LDS; and for a byte from the L2.
  double matrixEnergy = 0, wideEnergy = 0, vectorEnergy = 0, ldsEnergy = 0,
         byteEnergy = 0;
  /// Those for a byte of the tensors, in a unit's share of main memory.
  double memoryByte = 0;
  /// The power of the norm of the grid's cycles, the energy's and the memory's.
  double amongLimits = 1;
  /// What a byte of the workspace costs, beside one of the tensors.
  double workspaceByte = 0;
  /// In a ping-pong loop: the cycles of its barriers, and what it adds to the
  /// power of the norm.
  double phases = 0, perPingPong = 0;
  /// Vector instructions for a multiply-add with no matrix unit, and factors on
  /// its LDS reads and on the LDS traffic of slices that meet.
  double multiplyAdd = 1, threadRead = 1, sliceMerge = 1;
  /// The cycles that a trip waits for direct copies into two buffers.
  double copyWait = 0;
  /// For an asynchronous dot: the factors on its cycles and on its LDS reads,
  /// and the cycles that a wave waits beyond them.
  double asyncMatrix = 1, asyncRead = 1, asyncWait = 1;
  /// With roles: the cycles to take them, and those of a trip at its channels;
  /// the factor on the requests of a box; and what the next tile's copies leave
  /// exposed of the ends.
  double roles = 1, channel = 1, boxRequest = 1, persistentEnds = 1;
  /// What asynchronous dots add to the power of the norm: alone, with roles,
  /// and with roles in a chain.
  double perAsync = 0, perRoles = 0, perRolesInChain = 0;
  /// The factors on the bytes that producers copy and on their instructions,
  /// and the cycles of a barrier that an asynchronous dot waits for.
  double producedByte = 1, producedVector = 1, asyncBarrier = 0;
};

} // namespace pumice

#endif // PUMICE_SCHEDULE_CYCLECOSTS_H
