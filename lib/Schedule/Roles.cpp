// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Gives the copies of one loop to producers, and sizes the grid for them.

#include "Strategies.h"

#include "pumice/Schedule/Estimate.h"

using namespace pumice;

/// A workgroup has at most 1,024 threads, with its producers.
static constexpr int64_t kMostConsumerWaves = 16;
static constexpr int64_t kMostBuffers = 8, kMostResidents = 2;

std::optional<Roles> pumice::findRoles(const Schedule &schedule) {
  const PerfConfig &config = schedule.config;
  const Graph &graph = *schedule.graph;
  if (!schedule.getFamily().hasWaveRoles || config.numStages < 4 ||
      config.numWaves > kMostConsumerWaves || !graph.leading ||
      !schedule.dots[*graph.leading].isAsync() ||
      schedule.dots[*graph.leading].steps > 1)
    return std::nullopt;
  for (unsigned index : schedule.loops[0].children) {
    const Loop &loop = schedule.loops[index];
    if (loop.repeats() &&
        any_of(loop.reducers,
               [&](const Reducer &reducer) {
                 return reducer.step->contraction == graph.leading;
               }) &&
        none_of(loop.children, [&](unsigned child) {
          return schedule.loops[child].repeats();
        }))
      return Roles{index, std::min(config.numStages - 2, kMostBuffers)};
  }
  return std::nullopt;
}

/// Tiles of unequal length are better dealt out by the chip, as they end.
bool pumice::takesTurns(const Schedule &schedule) {
  return !schedule.graph->hasUnequalRows &&
         schedule.getGridSize() > schedule.machine->getNumUnits();
}

void pumice::settleRoles(Schedule &schedule) {
  bool hasWork = false;
  for (const WaveTile &dot : schedule.waveTiles)
    for (const OperandTile &operand : dot.operands) {
      hasWork |= operand.isProduced && !operand.isResident;
      if (operand.isProduced && !operand.isBox)
        schedule.roles->lanesCopy = true;
    }
  if (!hasWork)
    return schedule.roles.reset();

  // Each workgroup costs a compute unit a little LDS of its own.
  constexpr int64_t kReservedBytes = 1024;
  // The estimate of registers must leave this much room.
  constexpr double kMargin = 8;
  Roles &roles = *schedule.roles;
  const Machine &machine = *schedule.machine;
  int64_t units = machine.getNumUnits(), bytes = schedule.getLdsBytes();
  double registers = estimateRegisters(schedule, RegisterCosts::get(schedule));
  auto hasRoomFor = [&](int64_t count) {
    Target::RegisterShares shares = machine.target->shareRegisters(
        schedule.config.numWaves, count, roles.lanesCopy);
    return count * (bytes + kReservedBytes) <=
               schedule.getFamily().unitLdsBytes + kReservedBytes &&
           count * (schedule.config.numWaves + kProducerWaves) <=
               2 * kMostConsumerWaves &&
           registers + kMargin <= static_cast<double>(shares.consumer);
  };
  while (roles.residents < kMostResidents &&
         roles.residents * units < schedule.getGridSize() &&
         hasRoomFor(roles.residents + 1))
    ++roles.residents;
  if (takesTurns(schedule) && schedule.getGridSize() > roles.residents * units)
    roles.maxGrid = roles.residents * units;
}
