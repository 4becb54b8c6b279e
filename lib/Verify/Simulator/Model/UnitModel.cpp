// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/UnitModel.h"

#include "Model/MemoryPipe.h"

using namespace llvm;
using namespace pumice::sim;

static constexpr uint64_t kNever = UINT64_MAX;

namespace {
/// The completion times of a queue's latest operations.
class Completions {
public:
  void push(uint64_t time) {
    uint64_t inOrder = std::max(time, getTime(0));
    times[count++ % times.size()] = inOrder;
  }
  /// When at most `left` operations remain.
  uint64_t getTime(unsigned left) const {
    return left < count && left < times.size()
               ? times[(count - 1 - left) % times.size()]
               : 0;
  }

private:
  std::array<uint64_t, 64> times = {};
  uint64_t count = 0;
};

struct WaveClock {
  const Step *step = nullptr, *end = nullptr;
  const uint64_t *lines = nullptr;
  const uint32_t *requests = nullptr;
  const Instruction *instruction = nullptr;
  /// The workgroup's place in the unit.
  unsigned group = 0;
  unsigned simd = 0, cu = 0, priority = 0;

  /// When it could issue if nothing held it, and when all but the SIMD allow.
  uint64_t unhindered = 0, ready = 0;
  Stall cause = Stall::Dependency;
  bool hasSignalled = false;
  uint64_t barrierOpens = 0, started = 0, ended = 0;

  std::array<Completions, kNumQueues> queues;
  std::array<uint64_t, kNumRegisters> registers = {};
};

struct Simd {
  /// When each part can take another instruction.
  uint64_t vector = 0, transcendental = 0, matrix = 0, scalar = 0;
  uint64_t ldsPort = 0, memoryPort = 0;
  /// Oldest first.
  std::vector<WaveClock *> waves;
  /// The wave that issues next, and when.
  WaveClock *next = nullptr;
  uint64_t nextTime = kNever;
};

struct Cu {
  uint64_t ldsFree;
  MemoryPipe memory;
  /// For each place of a workgroup. Two workgroups share no line here.
  std::vector<std::vector<LineState>> lines;
};

class Replay {
public:
  Replay(const Workload &workload, const Machine &machine,
         ArrayRef<IssueCost> costs, unsigned sample, Crowd crowd,
         unsigned waiting);
  UnitTime run();

private:
  Cu &getCu(const WaveClock &wave) { return cus[wave.cu]; }
  MutableArrayRef<WaveClock> getMembers(unsigned group) {
    return MutableArrayRef(waves).slice(size_t(group) * dispatch.waves,
                                        dispatch.waves);
  }
  void start(unsigned group, uint64_t now);
  void finish(WaveClock &wave, uint64_t now);
  void fetch(WaveClock &wave);
  std::pair<uint64_t, Stall> getUnitTime(const WaveClock &wave);
  void choose(Simd &simd);
  void issue(WaveClock &wave, uint64_t now);
  /// Returns when the results can be used.
  uint64_t occupy(WaveClock &wave, uint64_t now);
  uint64_t occupyLds(WaveClock &wave, uint64_t now);
  void tryBarrier(unsigned group, uint64_t now);

  const Dispatch &dispatch;
  const WorkgroupTrace &trace;
  const Requests &requests;
  ArrayRef<IssueCost> costs;
  uint64_t toStart;
  const uint64_t matrixDelay, packedDelay, takenBranch, barrier, ldsLatency,
      ldsBacklog, turnaround;
  std::vector<WaveClock> waves;
  std::vector<Simd> simds;
  std::vector<Cu> cus;
  /// For each place of a workgroup; see MemoryPipe::fence.
  std::vector<double> l2Open;
  UnitTime result;
};
} // namespace

Replay::Replay(const Workload &workload, const Machine &machine,
               ArrayRef<IssueCost> costs, unsigned sample, Crowd crowd,
               unsigned waiting)
    : dispatch(workload.dispatch), trace(workload.sampling.traces[sample]),
      requests(workload.sampling.requests[sample]), costs(costs),
      toStart(crowd.onUnit + waiting),
      matrixDelay(uint64_t(machine.constants.matrixDelay)),
      packedDelay(uint64_t(machine.constants.packedDelay)),
      takenBranch(uint64_t(machine.constants.takenBranch)),
      barrier(uint64_t(machine.constants.barrier)),
      ldsLatency(uint64_t(machine.constants.ldsLatency)),
      ldsBacklog(uint64_t(machine.constants.ldsBacklog)),
      turnaround(workload.sampling.isTail(sample)
                     ? 0
                     : uint64_t(machine.constants.turnaround)),
      waves(crowd.onUnit * dispatch.waves),
      simds(workload.occupancy.simdsPerUnit),
      cus(workload.occupancy.cusPerUnit,
          {0, MemoryPipe(workload, machine, crowd),
           std::vector<std::vector<LineState>>(crowd.onUnit)}),
      l2Open(crowd.onUnit) {
  result.stallsByInstruction.resize(dispatch.program.instructions.size());
  for (unsigned group = 0; group < crowd.onUnit; ++group)
    start(group, 0);
}

void Replay::start(unsigned group, uint64_t now) {
  for (Cu &cu : cus) {
    cu.lines[group].clear();
    for (const Requests::Request &request : requests.all)
      cu.lines[group].push_back({request.stream});
  }
  for (auto [wave, own, ofLines] :
       zip(getMembers(group), trace.waves, requests.ofLines)) {
    wave = {};
    wave.step = own.steps.data();
    wave.end = wave.step + own.steps.size();
    wave.lines = own.lines.data();
    wave.requests = ofLines.data();
    wave.group = group;
    wave.simd = (&wave - waves.data()) % simds.size();
    wave.cu = wave.simd * cus.size() / simds.size();
    wave.started = wave.unhindered = now + turnaround;
    // It has ended before this tail.
    if (own.steps.empty())
      continue;
    simds[wave.simd].waves.push_back(&wave);
    fetch(wave);
  }
  --toStart;
  for (Simd &simd : simds)
    choose(simd);
}

void Replay::finish(WaveClock &wave, uint64_t now) {
  // A wave keeps its place until its stores are done.
  wave.ended = now;
  for (const Completions &queue : wave.queues)
    wave.ended = std::max(wave.ended, queue.getTime(0));
  result.stalls[unsigned(Stall::WaitMemory)] += wave.ended - now;
  result.stallsByInstruction[wave.instruction->index] += wave.ended - now;
  result.waveCycles += wave.ended - wave.started;
  result.cycles = std::max(result.cycles, wave.ended);
  erase(simds[wave.simd].waves, &wave);

  uint64_t last = 0;
  for (const WaveClock &member : getMembers(wave.group)) {
    if (member.step != member.end)
      return tryBarrier(wave.group, now);
    last = std::max(last, member.ended);
  }
  if (toStart)
    start(wave.group, last);
}

/// Works out when the wave's own state lets its next instruction issue.
void Replay::fetch(WaveClock &wave) {
  const Instruction &instruction =
      *dispatch.program.instructions[wave.step->instruction];
  wave.instruction = &instruction;
  wave.ready = wave.unhindered;
  auto await = [&](uint64_t time, Stall cause) {
    if (time > wave.ready) {
      wave.ready = time;
      wave.cause = cause;
    }
  };
  auto awaitQueue = [&](Queue queue, unsigned left) {
    await(wave.queues[unsigned(queue)].getTime(left),
          queue == Queue::Lds ? Stall::WaitLds : Stall::WaitMemory);
  };

  // One matrix instruction forwards its result to the C of the next.
  const RegisterRange *accumulator =
      instruction.unit == Unit::Matrix && instruction.reads.size() > 2
          ? &instruction.reads[2]
          : nullptr;
  for (const RegisterRange &range : instruction.reads) {
    const uint64_t *first = &wave.registers[range.first];
    uint64_t time = *std::max_element(first, first + range.count);
    if (&range == accumulator)
      time -= std::min<uint64_t>(time, matrixDelay);
    await(time, &range == accumulator ? Stall::MatrixUnit : Stall::Dependency);
  }
  if (instruction.unit == Unit::Wait)
    for (unsigned queue = 0; queue < kNumQueues; ++queue)
      awaitQueue(Queue(queue), instruction.waitCounts[queue]);
  if (instruction.queue != Queue::None)
    awaitQueue(instruction.queue,
               getQueueDepth(*dispatch.chip, instruction.queue) - 1);
}

std::pair<uint64_t, Stall> Replay::getUnitTime(const WaveClock &wave) {
  const Simd &simd = simds[wave.simd];
  const Instruction &instruction = *wave.instruction;
  switch (instruction.unit) {
  case Unit::Matrix:
  case Unit::Vector: {
    bool needsMatrix =
        instruction.unit == Unit::Matrix || instruction.rate == Rate::Exclusive;
    if (instruction.unit == Unit::Vector && needsMatrix &&
        simd.matrix + packedDelay > simd.vector)
      return {simd.matrix + packedDelay, Stall::MatrixUnit};
    // A matrix instruction that holds the vector unit ends at the same time.
    if (simd.matrix == simd.vector ||
        (needsMatrix && simd.matrix > simd.vector))
      return {simd.matrix, Stall::MatrixUnit};
    return {instruction.rate == Rate::Transcendental
                ? std::max(simd.vector, simd.transcendental)
                : simd.vector,
            Stall::VectorUnit};
  }
  case Unit::Scalar:
  case Unit::ScalarMemory:
    return {simd.scalar, Stall::Dependency};
  case Unit::Lds: {
    uint64_t free = getCu(wave).ldsFree;
    free -= std::min<uint64_t>(free, ldsBacklog);
    return {std::max(simd.ldsPort, free), Stall::LdsQueue};
  }
  case Unit::Memory:
    return {std::max(simd.memoryPort, getCu(wave).memory.getOpenTime()),
            Stall::MemoryQueue};
  default:
    return {0, Stall::Dependency};
  }
}

void Replay::choose(Simd &simd) {
  simd.next = nullptr;
  simd.nextTime = kNever;
  for (WaveClock *wave : simd.waves) {
    if (wave->ready == kNever || wave->ready > simd.nextTime)
      continue;
    uint64_t time = std::max(wave->ready, getUnitTime(*wave).first);
    if (!simd.next || time < simd.nextTime ||
        (time == simd.nextTime && wave->priority > simd.next->priority)) {
      simd.next = wave;
      simd.nextTime = time;
    }
  }
}

uint64_t Replay::occupyLds(WaveClock &wave, uint64_t now) {
  uint64_t &free = getCu(wave).ldsFree;
  free = std::max(free, now) + wave.step->ldsCycles;
  result.ldsCycles += wave.step->ldsCycles;
  return free + ldsLatency;
}

uint64_t Replay::occupy(WaveClock &wave, uint64_t now) {
  Simd &simd = simds[wave.simd];
  const Instruction &instruction = *wave.instruction;
  const IssueCost &cost = costs[instruction.index];
  switch (instruction.unit) {
  case Unit::Matrix:
    simd.matrix = now + cost.sideUnit;
    simd.vector = now + cost.port;
    break;
  case Unit::Vector:
    simd.vector = now + cost.port;
    simd.transcendental = std::max(simd.transcendental, now + cost.sideUnit);
    result.vectorCycles += cost.port;
    break;
  case Unit::Scalar:
  case Unit::ScalarMemory:
    simd.scalar = now + cost.port;
    break;
  case Unit::Lds:
    simd.ldsPort = now + cost.port;
    return std::max(occupyLds(wave, now), simd.ldsPort + ldsLatency);
  case Unit::Memory: {
    simd.memoryPort = now + cost.port;
    Cu &cu = getCu(wave);
    uint64_t done = cu.memory.serve(now, instruction, *wave.step, wave.lines,
                                    wave.requests, cu.lines[wave.group]);
    wave.lines += wave.step->lines;
    wave.requests += wave.step->lines;
    // A load to LDS takes its turn there now, since turns are given in order.
    return wave.step->ldsCycles ? std::max(done, occupyLds(wave, now)) : done;
  }
  default:
    if (instruction.effects & (Effect::WriteBack | Effect::InvalidateOuter))
      return getCu(wave).memory.fence(now, instruction, l2Open[wave.group]);
    break;
  }
  return now + cost.result;
}

/// Opens the barrier of `group` if all of its living waves have signalled.
void Replay::tryBarrier(unsigned group, uint64_t now) {
  MutableArrayRef<WaveClock> members = getMembers(group);
  if (any_of(members, [](const WaveClock &wave) {
        return !wave.hasSignalled && wave.step != wave.end;
      }))
    return;
  for (WaveClock &wave : members) {
    wave.hasSignalled = false;
    wave.barrierOpens = now + barrier;
    if (wave.step != wave.end && wave.ready == kNever) {
      fetch(wave);
      wave.ready = std::max(wave.ready, wave.barrierOpens);
      wave.cause = Stall::Barrier;
    }
  }
  for (Simd &simd : simds)
    choose(simd);
}

void Replay::issue(WaveClock &wave, uint64_t now) {
  const Instruction &instruction = *wave.instruction;
  result.stalls[unsigned(wave.cause)] += wave.ready - wave.unhindered;
  result.stalls[unsigned(getUnitTime(wave).second)] += now - wave.ready;
  uint64_t atBarrier =
      wave.cause == Stall::Barrier ? wave.ready - wave.unhindered : 0;
  result.stallsByInstruction[instruction.index] +=
      now - wave.unhindered - atBarrier;
  if (atBarrier)
    result.stallsByInstruction[wave.step[-1].instruction] += atBarrier;

  uint64_t done = occupy(wave, now);
  if (instruction.queue != Queue::None)
    wave.queues[unsigned(instruction.queue)].push(done);
  else
    for (RegisterRange range : instruction.writes)
      std::fill_n(&wave.registers[range.first], range.count, done);
  wave.priority = instruction.newPriority.value_or(wave.priority);
  wave.unhindered = now + costs[instruction.index].wave;
  wave.hasSignalled |= instruction.signalsBarrier;

  if (++wave.step == wave.end)
    return finish(wave, now);
  if (wave.step->instruction != instruction.index + 1)
    wave.unhindered = now + takenBranch;

  if (instruction.waitsAtBarrier && wave.hasSignalled) {
    wave.ready = kNever;
  } else {
    fetch(wave);
    if (instruction.waitsAtBarrier && wave.barrierOpens > wave.ready) {
      wave.ready = wave.barrierOpens;
      wave.cause = Stall::Barrier;
    }
  }
  if (instruction.signalsBarrier)
    tryBarrier(wave.group, now);
}

UnitTime Replay::run() {
  for (Simd &simd : simds)
    choose(simd);
  while (true) {
    Simd &simd = *min_element(simds, [](const Simd &a, const Simd &b) {
      return a.nextTime < b.nextTime;
    });
    if (!simd.next)
      break;
    // Another SIMD may have filled a shared pipe since the choice was made.
    if (getUnitTime(*simd.next).first <= simd.nextTime)
      issue(*simd.next, simd.nextTime);
    choose(simd);
  }
  for (const Cu &cu : cus) {
    result.cacheCycles += std::llround(cu.memory.busyCycles);
    result.atomicCycles += std::llround(cu.memory.atomicCycles);
    result.l2Bytes += cu.memory.l2Bytes;
  }
  return std::move(result);
}

UnitTime pumice::sim::replay(const Workload &workload, const Machine &machine,
                             ArrayRef<IssueCost> costs, unsigned sample,
                             Crowd crowd, unsigned waiting) {
  return Replay(workload, machine, costs, sample, crowd, waiting).run();
}
