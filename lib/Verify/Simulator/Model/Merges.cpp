// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Merges.h"

#include "Model/Slice.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

/// Each is probed, since one that is left out would leave its group waiting.
static constexpr uint64_t kMaxWorkgroups = 1 << 20;
/// A slice that is longer has probably lost its way.
static constexpr uint64_t kMaxSliceSteps = 2'000'000;

namespace {
class TicketProbe {
public:
  TicketProbe(const Dispatch &dispatch, Options given)
      : options(std::move(given)), group(dispatch, options),
        slice(Slice::withTickets(dispatch)) {
    options.sample = true;
    options.hazards = false;
    group.tickets = &tickets;
  }

  /// Follows the first wave that takes tickets.
  Expected<Merges> run();

private:
  struct Arrival {
    uint32_t counter;
    /// The workgroup's length until then.
    uint64_t length;
  };
  struct Path {
    SmallVector<Arrival, 2> arrivals;
    uint64_t length;
  };

  /// `runOne` returns a workgroup's length, unless it cannot reach the end.
  std::optional<Merges>
  runEach(function_ref<std::optional<uint64_t>(uint64_t)> runOne);
  std::optional<uint64_t> runSlice(uint64_t workgroup, unsigned index);
  bool isBorneOut(const Merges &merges);
  /// For a kernel that is at fault, or depends on what a slice leaves out.
  Expected<Merges> runWhole();
  static void cut(ArrayRef<Path> paths, Merges &merges);

  Options options;
  Workgroup group;
  Slice slice;
  Tickets tickets;
};
} // namespace

std::optional<uint64_t> TicketProbe::runSlice(uint64_t workgroup,
                                              unsigned index) {
  Wave &wave = group.startOneWave(workgroup, index);
  fill(group.lds, 0);
  for (uint64_t left = kMaxSliceSteps;
       left && wave.state == Wave::State::Running; --left)
    wave.steps += slice.advance(wave);
  if (wave.state != Wave::State::Ended)
    return std::nullopt;
  return wave.steps;
}

/// Cuts each path into a body and tails, where it is the last to arrive.
void TicketProbe::cut(ArrayRef<Path> paths, Merges &merges) {
  auto between = [](uint64_t from, uint64_t to) {
    return std::max(to, from + 1) - from;
  };
  // From each counter to the end of a workgroup that is not its last.
  std::vector<uint64_t> exits(merges.counters.size());
  for (auto [workgroup, path] : enumerate(paths)) {
    Merges::Task *task = &merges.bodies.emplace_back();
    std::optional<uint32_t> previous;
    uint64_t start = 0;
    for (auto [index, length] : path.arrivals) {
      Merges::Counter &counter = merges.counters[index];
      task->counters.push_back(index);
      if (counter.workgroup != workgroup || !counter.hasTail()) {
        exits[index] = between(length, path.length);
        continue;
      }
      task->length = between(start, length) + exits[index];
      counter.level = previous ? merges.counters[*previous].level + 1 : 0;
      counter.previous = std::exchange(previous, index);
      task = &counter.tail;
      start = length;
    }
    task->length = between(start, path.length);
  }
}

Expected<Merges> TicketProbe::run() {
  for (unsigned wave = 0; wave < group.dispatch.waves; ++wave) {
    std::optional<Merges> merges =
        runEach([&](uint64_t workgroup) { return runSlice(workgroup, wave); });
    if (merges && merges->empty() && wave + 1 < group.dispatch.waves)
      continue;
    if (merges && isBorneOut(*merges))
      return std::move(*merges);
    break;
  }
  return runWhole();
}

/// A slice that lacks a value goes on with whatever its register holds. So the
/// last workgroup that it has taking a ticket also runs in full.
bool TicketProbe::isBorneOut(const Merges &merges) {
  uint64_t workgroup = group.dispatch.workgroups - 1;
  while (!merges.empty() && merges.bodies[workgroup].counters.empty())
    --workgroup;
  tickets = Tickets();
  if (errorToBool(group.run(workgroup, nullptr)))
    return false;
  if (merges.empty() || tickets.taken.empty())
    return merges.empty() && tickets.taken.empty();
  uint32_t first = merges.bodies[workgroup].counters.front();
  return std::ranges::count(tickets.taken, merges.counters[first].address,
                            &Tickets::Taken::address);
}

Expected<Merges> TicketProbe::runWhole() {
  FailureInfo failure;
  std::optional<Merges> merges =
      runEach([&](uint64_t workgroup) -> std::optional<uint64_t> {
        if (Error error = group.run(workgroup, nullptr)) {
          failure = takeFailure(std::move(error));
          return std::nullopt;
        }
        return group.counters.total / group.dispatch.waves;
      });
  if (!merges)
    return make_error<Failure>(failure.kind, failure.text);
  return std::move(*merges);
}

std::optional<Merges>
TicketProbe::runEach(function_ref<std::optional<uint64_t>(uint64_t)> runOne) {
  Merges merges;
  std::vector<Path> paths(group.dispatch.workgroups);
  DenseMap<uint64_t, uint32_t> indices;
  tickets.counters.clear();
  for (auto [workgroup, path] : enumerate(paths)) {
    tickets.taken.clear();
    std::optional<uint64_t> length = runOne(workgroup);
    if (!length)
      return std::nullopt;
    path.length = *length;
    for (const Tickets::Taken &ticket : tickets.taken) {
      auto [entry, isNew] = indices.try_emplace(ticket.address, indices.size());
      if (isNew)
        merges.counters.emplace_back().address = ticket.address;
      Merges::Counter &counter = merges.counters[entry->second];
      ++counter.arrivals;
      counter.compares |= ticket.compares;
      counter.workgroup = workgroup;
      counter.lastTicket = ticket.value;
      path.arrivals.push_back({entry->second, ticket.step});
    }
  }
  if (!merges.empty())
    cut(paths, merges);
  return merges;
}

Expected<Merges> Merges::find(const Dispatch &dispatch,
                              const Options &options) {
  if (!dispatch.kernel.mayKeepCounters() ||
      none_of(make_pointee_range(dispatch.program.instructions), mayTakeTicket))
    return Merges();
  if (dispatch.workgroups > kMaxWorkgroups)
    return unsupported("the grid has " + Twine(dispatch.workgroups) +
                       " workgroups that may meet at counters in the "
                       "workspace, and at most " +
                       Twine(kMaxWorkgroups) +
                       " are modelled; give each workgroup more to do");
  return TicketProbe(dispatch, options).run();
}

static Expected<WorkgroupTrace> traceWith(Tickets &tickets,
                                          const Dispatch &dispatch,
                                          Options options, uint64_t workgroup) {
  options.sample = true;
  Workgroup group(dispatch, options);
  group.tickets = &tickets;
  WorkgroupTrace trace;
  if (Error error = group.run(workgroup, &trace))
    return error;
  return trace;
}

Expected<WorkgroupTrace> pumice::sim::traceBody(const Dispatch &dispatch,
                                                const Options &options,
                                                uint64_t workgroup) {
  Tickets tickets;
  return traceWith(tickets, dispatch, options, workgroup);
}

/// The other waves are left at the barrier where they await the ticket.
static void dropUpTo(const Tickets::Taken &ticket, const Program &program,
                     WorkgroupTrace &trace) {
  auto signals = [&](const Step &step) {
    return program.instructions[step.instruction]->signalsBarrier;
  };
  auto passed =
      count_if(ArrayRef(trace.waves[ticket.wave].steps).take_front(ticket.step),
               signals);
  for (auto [index, wave] : enumerate(trace.waves)) {
    ptrdiff_t steps = 0, lines = 0, barriers = 0;
    for (const Step &step : wave.steps) {
      barriers += signals(step);
      if (index == ticket.wave ? uint64_t(steps) == ticket.step
                               : barriers > passed)
        break;
      ++steps;
      lines += step.lines;
    }
    wave.steps.erase(wave.steps.begin(), wave.steps.begin() + steps);
    wave.lines.erase(wave.lines.begin(), wave.lines.begin() + lines);
  }
  for (uint64_t Counters::*counter : kAllCounters)
    trace.counters.*counter -= ticket.done.*counter;
}

Expected<WorkgroupTrace> pumice::sim::traceTail(const Dispatch &dispatch,
                                                const Options &options,
                                                const Merges &merges,
                                                uint32_t counter) {
  Tickets tickets;
  for (std::optional<uint32_t> index = counter; index;) {
    const Merges::Counter &passed = merges.counters[*index];
    tickets.counters[passed.address] = passed.lastTicket;
    index = passed.previous;
  }
  const Merges::Counter &own = merges.counters[counter];
  Expected<WorkgroupTrace> trace =
      traceWith(tickets, dispatch, options, own.workgroup);
  if (!trace)
    return trace;
  const Tickets::Taken *ticket =
      std::ranges::find(tickets.taken, own.address, &Tickets::Taken::address);
  if (ticket == tickets.taken.end())
    return unsupported(
        "the time model cannot tell whether " +
        dispatch.describeWorkgroup(own.workgroup) + " takes a ticket at " +
        dispatch.memory.describe(own.address) +
        "; choose the counter without data from the LDS or a matrix unit");
  dropUpTo(*ticket, dispatch.program, *trace);
  return trace;
}
