// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Workgroup.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

static void poison(std::vector<uint8_t> &bytes, size_t size) {
  bytes.resize(alignTo(size, 4));
  for (size_t offset = 0; offset < bytes.size(); offset += 4)
    std::memcpy(&bytes[offset], &kPoison, 4);
}

bool Wave::hasVector(unsigned reg) const {
  const Kernel &kernel = group->dispatch.kernel;
  return reg - kVgpr0 < kernel.vgprs || reg - kAgpr0 < kernel.agprs;
}

void Wave::setMode(uint32_t value) {
  constexpr uint32_t kRounding = 0xf, kSaturateF16 = 1 << 23;
  mode = value;
  if (mode & (kRounding | kSaturateF16))
    fail("only rounding to nearest even, without f16 saturation, is simulated",
         FailureKind::Unsupported);
}

void Wave::fail(const Twine &cause, FailureKind kind) {
  group->fail(*this, cause, kind);
}

Workgroup::Workgroup(const Dispatch &dispatch, const Options &options)
    : dispatch(dispatch), options(options), waves(dispatch.waves) {
  const Kernel &kernel = dispatch.kernel;
  for (auto [index, wave] : enumerate(waves)) {
    wave.group = this;
    wave.index = index;
    wave.size = kernel.waveSize;
    wave.vectors = std::make_unique_for_overwrite<VectorRegister[]>(
        kernel.agprs ? kAgpr0 - kVgpr0 + kernel.agprs : kernel.vgprs);
  }
}

void Workgroup::fail(Wave &wave, const Twine &cause, FailureKind kind) {
  wave.state = Wave::State::Faulted;
  if (failure)
    return;
  failure = {kind, (describe(*wave.current, dispatch.kernel) + ", " +
                    dispatch.describeWave(id, wave.index) + ": " + cause)
                       .str()};
}

static void setWorkgroupIds(Wave &wave, const Dispatch &dispatch, uint64_t id) {
  std::array<uint32_t, 3> ids = dispatch.getCoordinates(id);
  if (dispatch.chip->isGfx12()) {
    // The place in a cluster, of which this launch has none.
    if (dispatch.chip->is(Family::Gfx1250))
      wave.scalars[kTtmp0 + 6] = 0;
    wave.scalars[kTtmp0 + 7] = ids[1] | ids[2] << 16;
    wave.scalars[kTtmp0 + 8] = wave.index << 25;
    wave.scalars[kTtmp0 + 9] = ids[0];
    return;
  }
  uint32_t enabled = dispatch.kernel.descriptor.compute_pgm_rsrc2;
  unsigned next = dispatch.userSgprs.size();
  for (unsigned axis = 0; axis < 3; ++axis)
    if (enabled >> (7 + axis) & 1)
      wave.scalars[next++] = ids[axis];
  if (enabled >> 10 & 1)
    wave.scalars[next++] = uint32_t(wave.index == 0) << 31 | wave.index << 20 |
                           wave.index << 6 | dispatch.waves;
  // The wave's offset in scratch.
  if (enabled & 1)
    wave.scalars[next] = 0;
}

static void setWorkItemIds(Wave &wave, const Dispatch &dispatch) {
  unsigned axes = (dispatch.kernel.descriptor.compute_pgm_rsrc2 >> 11 & 3) + 1;
  unsigned first = wave.index * wave.size;
  unsigned lanes = std::min(wave.size, dispatch.workItems - first);
  wave.setScalar(kExec, 2, maskTrailingOnes<uint64_t>(lanes));
  for (unsigned lane = 0; lane < lanes; ++lane) {
    wave.vectors[0][lane] = 0;
    unsigned rest = first + lane;
    for (unsigned axis = 0; axis < std::min(axes, 3u); ++axis) {
      unsigned position = rest % dispatch.block[axis];
      rest /= dispatch.block[axis];
      if (dispatch.chip->packsWorkItemIds())
        wave.vectors[0][lane] |= position << (10 * axis);
      else
        wave.vectors[axis][lane] = position;
    }
  }
}

void Workgroup::startWave(Wave &wave) {
  const Kernel &kernel = dispatch.kernel;
  wave.state = Wave::State::Running;
  wave.pc = dispatch.program.entry;
  wave.current = dispatch.program.instructions[wave.pc].get();
  wave.steps = 0;
  wave.registerIndex = {};
  wave.counters = {};
  wave.translations = {};
  wave.hasSignalled = false;
  wave.lastAccess = nullptr;
  wave.trace = nullptr;

  wave.scalars.fill(kPoison);
  wave.scalars[kScc] = wave.scalars[kScc + 1] = 0;
  wave.scalars[kNull] = wave.scalars[kNull + 1] = 0;
  for (unsigned reg = 0; reg < kernel.vgprs; ++reg)
    wave.vectors[reg].fill(kPoison);
  for (unsigned reg = 0; reg < kernel.agprs; ++reg)
    wave.vectors[kAgpr0 - kVgpr0 + reg].fill(kPoison);
  poison(wave.scratch, size_t(dispatch.scratchBytes) * wave.size);

  copy(dispatch.userSgprs, wave.scalars.begin());
  setWorkgroupIds(wave, dispatch, id);
  setWorkItemIds(wave, dispatch);
  uint32_t rsrc1 = kernel.descriptor.compute_pgm_rsrc1;
  wave.setMode((rsrc1 >> 12 & 0xff) | (rsrc1 >> 26 & 1) << 23);
}

Wave &Workgroup::startOneWave(uint64_t newId, unsigned index) {
  id = newId;
  lds.resize(alignTo(dispatch.ldsBytes, 4));
  startWave(waves[index]);
  return waves[index];
}

bool Workgroup::admitLdsAccess(Wave &wave, const LdsAccess &access,
                               const WaveBytes *data) {
  for (unsigned lane : Lanes(access.lanes))
    if (uint64_t(access.addresses[lane]) + access.bytes > dispatch.ldsBytes) {
      wave.fail("lane " + Twine(lane) + " " + getVerb(access.kind) + " " +
                Twine(access.bytes) + " bytes at LDS address " +
                Twine(access.addresses[lane]) + ", but the workgroup has " +
                Twine(dispatch.ldsBytes));
      return false;
    }
  counters.ldsBytesMoved += uint64_t(popcount(access.lanes)) * access.bytes;
  if (!options.hazards)
    return true;
  std::optional<LdsRaces::Race> race = races.add(
      wave.index, wave.counters, access, [&](unsigned lane, uint32_t address) {
        return (*data)[lane][address - access.addresses[lane]] != lds[address];
      });
  if (!race)
    return true;
  StringRef remedy =
      race->wave == wave.index ? "wait for that load first"
      : race->crossedBarrier
          ? "that access was still under way at the barrier, so wait for it "
            "before the barrier"
          : "put a barrier between them";
  wave.fail("LDS race: it " + getVerb(access.kind) + " LDS address " +
            Twine(race->address) + ", which wave " + Twine(race->wave) + " " +
            getVerb(race->kind) + " with " +
            describe(*race->instruction, dispatch.kernel) + "; " + remedy);
  return false;
}

void Workgroup::awaitTurn(const Instruction &access) {
  // A plain store needs no turn, unless it may be a flag for an atomic load.
  bool mayBeFlag = !dispatch.chip->marksAtomicStores() &&
                   (dispatch.program.effects & Effect::CoherentLoad);
  if (awaitEarlier && (access.effects != Effect::Store || mayBeFlag))
    std::exchange(awaitEarlier, nullptr)();
}

bool Workgroup::logAccess(Wave &wave, const Region &region, uint64_t address,
                          unsigned bytes, const uint8_t *stored) {
  if (globalLog && region.isOutput && !region.isSynthetic)
    globalLog->addAccess(wave, address, bytes,
                         &region.bytes[address - region.base], stored);
  return !wave.hasFailed();
}

void Workgroup::readForAtomic(Wave &wave, const Region &region,
                              uint64_t address, unsigned bytes, void *out) {
  if (!takesTicket(wave, region))
    return region.read(address, out, bytes);
  uint64_t value = tickets->counters.lookup_or(
      address, dispatch.kernel.getLoadedValue(address - region.base, bytes));
  std::memcpy(out, &value, bytes);
  if (!std::ranges::count(tickets->taken, address, &Tickets::Taken::address))
    tickets->taken.push_back({address, value, wave.index,
                              (wave.current->effects & Effect::Compares) != 0,
                              wave.steps, counters});
}

bool Workgroup::store(Wave &wave, const Twine &who, const Region &region,
                      uint64_t address, unsigned bytes, const uint8_t *data) {
  uint64_t offset = address - region.base;
  bool inGap = options.hazards && region.writable &&
               !region.writable->covers(offset, bytes);
  if (inGap || (options.hazards && !region.isOutput)) {
    wave.fail(who + " stores " + Twine(bytes) + " bytes at " +
              dispatch.memory.describe(address) +
              (inGap ? ", in a gap between the output's elements"
                     : ", which is not an output"));
    return false;
  }
  if (!logAccess(wave, region, address, bytes, data))
    return false;
  if (!options.sample && !region.isSynthetic)
    std::memcpy(&region.bytes[offset], data, bytes);
  else if (takesTicket(wave, region))
    std::memcpy(&tickets->counters[address], data, bytes);
  counters.globalBytesWritten += bytes;
  return true;
}

void Workgroup::signalBarrier(Wave &wave) {
  if (wave.hasSignalled)
    return wave.fail("the wave signals the barrier twice; put an "
                     "s_barrier_wait between the two");
  ++counters.barriers;
  wave.hasSignalled = true;
  if (options.hazards)
    races.arriveAtBarrier(wave.index, wave.counters);
  if (globalLog)
    globalLog->arriveAtBarrier(wave);
}

void Workgroup::waitAtBarrier(Wave &wave) {
  if (!wave.hasSignalled)
    return wave.fail("the wave waits for a barrier that it has not signalled; "
                     "put an s_barrier_signal first");
  wave.state = Wave::State::AtBarrier;
}

bool Workgroup::releaseBarrier() {
  auto waiting = find_if(waves, [](const Wave &wave) {
    return wave.state == Wave::State::AtBarrier;
  });
  if (waiting == waves.end())
    return false;
  for (Wave &wave : waves) {
    // Hardware does not wait for a wave that has ended, so a wave may leave
    // early. One that went on to work that follows the barrier has evaded it.
    if (options.hazards && wave.state == Wave::State::Ended &&
        !wave.hasSignalled && wave.lastAccess &&
        dispatch.program.reaches(waiting->current->index,
                                 wave.lastAccess->index)) {
      waiting->fail("divergent barrier: wave " + Twine(wave.index) +
                    " went past it to " +
                    describe(*wave.lastAccess, dispatch.kernel) +
                    " and ended; every wave that goes on must reach it");
      return false;
    }
    wave.hasSignalled = false;
    wave.lastAccess = nullptr;
    if (wave.state == Wave::State::AtBarrier)
      wave.state = Wave::State::Running;
  }
  if (options.hazards)
    races.leaveBarrier();
  if (globalLog)
    globalLog->leaveBarrier();
  return true;
}

void Workgroup::account(Wave &wave, const Instruction &instruction) {
  ++counters.total;
  switch (instruction.unit) {
  case Unit::Matrix:
    ++counters.matrix;
    counters.matrixCycles += instruction.cycles;
    break;
  case Unit::Vector:
    ++counters.valu;
    break;
  case Unit::Scalar:
  case Unit::ScalarMemory:
  case Unit::Branch:
    ++counters.salu;
    break;
  case Unit::Lds:
  case Unit::Memory:
    ++(instruction.unit == Unit::Lds ? counters.lds : counters.vmem);
    counters.ldsConflictCycles += wave.step.conflictCycles;
    wave.lastAccess = &instruction;
    break;
  case Unit::Wait:
    wave.counters.wait(instruction);
    break;
  case Unit::Barrier:
  case Unit::Hint:
    break;
  }
  if (instruction.queue != Queue::None)
    wave.counters.issue(instruction,
                        getQueueDepth(*dispatch.chip, instruction.queue));
  if (wave.trace)
    wave.trace->steps.push_back(wave.step);
}

bool Workgroup::checkWaits(Wave &wave, const Instruction &instruction) {
  if (auto conflict = wave.counters.check(instruction))
    wave.fail(Twine("missing wait: it ") +
              (conflict->isWrite ? "overwrites " : "reads ") +
              getRegisterName(conflict->reg) + " while " +
              describe(*conflict->load, dispatch.kernel) +
              " may still be loading it; wait for that load first");
  if (!dispatch.chip->hasXcnt())
    return !wave.hasFailed();
  if (auto conflict = wave.translations.step(instruction, wave.counters)) {
    std::string access = describe(*conflict->access, dispatch.kernel);
    wave.fail("missing wait: " +
              (conflict->reg
                   ? "it overwrites " + getRegisterName(*conflict->reg) +
                         ", which " + access + " reads again if it is replayed"
                   : "it may run twice if " + access + " is replayed") +
              "; put an s_wait_xcnt first");
  }
  return !wave.hasFailed();
}

void Workgroup::runWave(Wave &wave) {
  const std::vector<InstructionPtr> &code = dispatch.program.instructions;
  while (wave.state == Wave::State::Running) {
    const Instruction &instruction = *code[wave.pc];
    wave.current = &instruction;
    if (++wave.steps > options.stepLimit)
      return wave.fail("the wave has not ended after " +
                       Twine(options.stepLimit) +
                       " instructions; check the loop that it is in, or raise "
                       "--step-limit in 'pumice run' or 'pumice sim'");
    if (options.hazards && !checkWaits(wave, instruction))
      return;
    wave.step = {wave.pc++};
    instruction.execute(wave);
    account(wave, instruction);
    // Hand-written code may count on its waves keeping roughly in step.
    if (!options.hazards && instruction.unit == Unit::Wait)
      wave.state = Wave::State::Sleeping;
  }
}

Error Workgroup::run(uint64_t newId, WorkgroupTrace *trace) {
  id = newId;
  failure.reset();
  counters = {};
  poison(lds, dispatch.ldsBytes);
  if (options.hazards)
    races.reset(*dispatch.chip, dispatch.ldsBytes, waves.size());
  if (trace)
    trace->waves.resize(waves.size());
  for (Wave &wave : waves) {
    startWave(wave);
    wave.trace = trace ? &trace->waves[wave.index] : nullptr;
  }

  for (bool more = true; more && !failure;) {
    more = false;
    for (Wave &wave : waves) {
      if (failure)
        break;
      runWave(wave);
      if (wave.state == Wave::State::Sleeping) {
        wave.state = Wave::State::Running;
        more = true;
      }
    }
    more = more || (!failure && releaseBarrier());
  }
  if (failure)
    return make_error<Failure>(failure->kind, failure->text);
  if (trace)
    trace->counters = counters;
  return Error::success();
}
