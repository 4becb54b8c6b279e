// Sums that workgroups merge through arrays of the code object's own. Each of
// TILES outputs is shared by SPLIT workgroups. They meet in groups of FAN, whose
// last arrivals meet again, until one is left. There is a kernel for each way to
// do that, or to fail to.

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define GPU(NAME) __builtin_amdgcn_##NAME

#ifndef TILES
#define TILES 3
#endif
#ifndef SPLIT
#define SPLIT 8
#endif
#ifndef FAN
#define FAN SPLIT
#endif
// Whether the numbers of a tile's workgroups are TILES apart, or adjacent.
#ifndef APART
#define APART 0
#endif
// The rows that a workgroup sums, and those of the first of a tile.
#ifndef ROWS
#define ROWS 1
#endif
#ifndef FIRST_ROWS
#define FIRST_ROWS ROWS
#endif
// The work-item that takes the ticket, and the words between two counters.
#ifndef LEADER
#define LEADER 0
#endif
#ifndef SPACING
#define SPACING 1
#endif

enum class Form {
  Wrapping,
  Swapping,
  PlainReset,
  AtomicReset,
  FloatAtomics,
  WriteThrough,
  NumberInLds,
  NoMerge,
  NoFences,
  NoRelease,
  NoAcquire,
  NoWait,
  NoReset,
  ArrivalOrder,
  Accumulating,
  LastByNumber,
  MarksTheLast,
  Overrun,
};
using enum Form;
constexpr unsigned kItems = 128;

alignas(128) DEVICE static float partials[TILES][2 * SPLIT][kItems];
DEVICE static unsigned counters[TILES * SPLIT * SPACING], places[TILES];

static DEVICE void barrier() {
  GPU(fence)(__ATOMIC_RELEASE, "workgroup");
  GPU(s_barrier)();
  GPU(fence)(__ATOMIC_ACQUIRE, "workgroup");
}

static DEVICE unsigned add(unsigned *counter) {
  return __hip_atomic_fetch_add(counter, 1, __ATOMIC_RELAXED,
                                __HIP_MEMORY_SCOPE_AGENT);
}

static DEVICE unsigned increment(unsigned *counter) {
  return GPU(atomic_inc32)(counter, FAN - 1, __ATOMIC_RELAXED, "agent");
}

// What LLVM makes of that where it cannot use the instruction.
static DEVICE unsigned swap(unsigned *counter) {
  unsigned seen = *counter;
  while (!__hip_atomic_compare_exchange_strong(
      counter, &seen, seen < FAN - 1 ? seen + 1 : 0, __ATOMIC_RELAXED,
      __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT))
    ;
  return seen;
}

template <typename Take>
static DEVICE unsigned takeTicket(Take take) {
  __attribute__((shared)) unsigned ticket;
  barrier();
  if (GPU(workitem_id_x)() == LEADER)
    ticket = take();
  barrier();
  return ticket;
}

template <Form F>
static DEVICE void sum(const float *in, float *out) {
  unsigned item = GPU(workitem_id_x)(), group = GPU(workgroup_id_x)();
  if (F == NumberInLds)
    group = takeTicket([&] DEVICE { return group; });
  unsigned tile = APART ? group % TILES : group / SPLIT;
  unsigned part = APART ? group / TILES : group % SPLIT;
  float total = 0;
#pragma nounroll
  for (unsigned row = 0; row < (part ? ROWS : FIRST_ROWS); ++row)
    total += in[((row * TILES + tile) * SPLIT + part) * kItems + item];
  // Workgroups past those of the tiles do not split.
  if (group >= TILES * SPLIT) {
    out[(group - TILES * SPLIT + TILES) * kItems + item] = total;
    return;
  }
  if (F == FloatAtomics) {
    __hip_atomic_fetch_add(&out[tile * kItems + item], total, __ATOMIC_RELAXED,
                           __HIP_MEMORY_SCOPE_AGENT);
    total = 0;
  }
  if (F == ArrivalOrder)
    part = takeTicket([&] DEVICE { return increment(&places[tile]); });

  // Each level has its partials and its counters after those of the last.
  for (unsigned first = 0, count = SPLIT; count > 1;
       first += count, count /= FAN, part /= FAN) {
    float &own = partials[tile][first + part + (F == Overrun) * 1000][item];
    constexpr bool writesThrough = F == WriteThrough || F == NoWait;
    if (writesThrough)
      __hip_atomic_store(&own, total, __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_AGENT);
    else
      own = F == Accumulating ? own + total : total;
#ifdef __GFX9__
    // Later chips wait at the barrier. In NoWait the ticket's wave alone does.
    if (F == WriteThrough || (F == NoWait && item == LEADER))
      asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
    unsigned *counter =
        &counters[((first + part) / FAN * TILES + tile) * SPACING];
    constexpr bool adds = F == PlainReset || F == AtomicReset || F == NoReset;
    unsigned ticket = takeTicket([&] DEVICE {
      if (F != NoRelease && F != NoFences && !writesThrough)
        GPU(fence)(__ATOMIC_RELEASE, "agent");
      if (F == Swapping)
        return swap(counter);
      return adds ? add(counter) : increment(counter);
    });
    if (F == LastByNumber ? part != FAN - 1 || ticket >= FAN
                          : ticket != FAN - 1)
      return;
    if (F != NoAcquire && F != NoFences)
      GPU(fence)(__ATOMIC_ACQUIRE, "agent");
#ifdef __gfx1250__
    // LLVM 22 leaves this out of the acquire (llvm#175865).
    asm volatile("s_wait_loadcnt 0" ::: "memory");
#endif
    if (F == PlainReset && item == 0)
      *counter = 0;
    if (F == AtomicReset && item == 0)
      __hip_atomic_store(counter, 0, __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_AGENT);
    if (F == NoMerge)
      continue;
    total = 0;
#pragma nounroll
    for (unsigned i = 0; i < FAN; ++i)
      total += partials[tile][first + part / FAN * FAN + i][item];
  }
  if (F == MarksTheLast)
    out[tile * kItems + group % SPLIT] = 1;
  else if (F != FloatAtomics)
    out[tile * kItems + item] = total;
}

#define FORM(NAME)                                                             \
  KERNEL sum##NAME(const float *in, float *out) { sum<NAME>(in, out); }
FORM(Wrapping)
FORM(Swapping)
FORM(PlainReset)
FORM(AtomicReset)
FORM(FloatAtomics)
FORM(WriteThrough)
FORM(NumberInLds)
FORM(NoMerge)
FORM(NoFences)
FORM(NoRelease)
FORM(NoAcquire)
FORM(NoWait)
FORM(NoReset)
FORM(ArrivalOrder)
FORM(Accumulating)
FORM(LastByNumber)
FORM(MarksTheLast)
FORM(Overrun)
