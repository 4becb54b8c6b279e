// Kernels that use the launch state, scratch, constant data and atomics.

#define KERNEL extern "C" __attribute__((global)) void
#define GPU(NAME) __builtin_amdgcn_##NAME
#define ATOMIC(NAME, POINTER, VALUE)                                           \
  __hip_atomic_##NAME(POINTER, VALUE, __ATOMIC_RELAXED,                        \
                      __HIP_MEMORY_SCOPE_AGENT)

using Halves = _Float16 __attribute__((ext_vector_type(2)));

KERNEL coordinates(unsigned *out) {
  unsigned x = GPU(workgroup_id_x)() * GPU(workgroup_size_x)();
  unsigned y = GPU(workgroup_id_y)() * GPU(workgroup_size_y)();
  unsigned z = GPU(workgroup_id_z)() * GPU(workgroup_size_z)();
  x += GPU(workitem_id_x)(), y += GPU(workitem_id_y)(),
      z += GPU(workitem_id_z)();
  out[(z * GPU(grid_size_y)() + y) * GPU(grid_size_x)() + x] =
      10000 * z + 100 * y + x;
}

__attribute__((constant))
const unsigned kPrimes[] = {2, 3, 5, 7, 11, 13, 17, 19};

// The big array goes to scratch, and the small one to indexed registers.
KERNEL indexing(const unsigned *in, unsigned *out) {
  unsigned id = GPU(workitem_id_x)(), big[300];
  unsigned small __attribute__((ext_vector_type(32)));
  for (unsigned i = 0; i < 300; ++i)
    big[i * 7 % 300] = in[i] + id;
  for (unsigned i = 0; i < 32; ++i)
    small[i] = in[i + id];
  small[in[0] % 32] = 5;
  out[id] = big[in[id] % 300] + kPrimes[id % 8] + small[in[id] % 32];
}

// Lanes leave the loop at different times.
KERNEL collatz(const unsigned *in, unsigned *out) {
  unsigned id = GPU(workitem_id_x)(), steps = 0;
  for (unsigned long n = in[id] + 1; n != 1; ++steps)
    n = n % 2 ? 3 * n + 1 : n / 2;
  out[id] = steps;
}

// LLVM turns this into one atomic and a scan across the lanes.
KERNEL scan(const unsigned *in, unsigned *out, unsigned *total) {
  unsigned id = GPU(workitem_id_x)();
  out[id] = id % 5 ? ATOMIC(fetch_add, total, in[id]) : 0;
}

template <typename T>
__attribute__((device)) void update(T *out, T value) {
  ATOMIC(fetch_add, out, value);
  ATOMIC(fetch_max, out + 4, value);
  ATOMIC(fetch_min, out + 8, value);
}

// Through LDS, and from there to global memory.
template <typename T>
__attribute__((device)) void reduce(const T *in, T *out) {
  __attribute__((shared)) T partial[12];
  unsigned id = GPU(workitem_id_x)();
  auto barrier = [] {
    GPU(fence)(__ATOMIC_RELEASE, "workgroup");
    GPU(s_barrier)();
    GPU(fence)(__ATOMIC_ACQUIRE, "workgroup");
  };
  if (id < 12)
    partial[id] = 0;
  barrier();
  // Some of these become loops that start with a plain read, so waves take
  // turns.
  for (unsigned wave = 0; wave < 4; ++wave) {
    if (id / 32 == wave)
      update(partial + id % 4, in[GPU(workgroup_id_x)() * 128 + id]);
    barrier();
  }
  if (id < 4) {
    ATOMIC(fetch_add, out + id, partial[id]);
    ATOMIC(fetch_max, out + 4 + id, partial[4 + id]);
    ATOMIC(fetch_min, out + 8 + id, partial[8 + id]);
  }
}

KERNEL reduce_int32(const int *in, int *out) { reduce(in, out); }
KERNEL reduce_int64(const long *in, long *out) { reduce(in, out); }
KERNEL reduce_float32(const float *in, float *out) { reduce(in, out); }
KERNEL reduce_float64(const double *in, double *out) { reduce(in, out); }

KERNEL add_halves(const Halves *in, Halves *out) {
  unsigned id = GPU(workitem_id_x)();
#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx1201__)
  using Global = __attribute__((address_space(1))) Halves;
  GPU(global_atomic_fadd_v2f16)((Global *)(out + id % 4), in[id]);
#else
  for (unsigned i = 0; i < 2; ++i)
    ATOMIC(fetch_add, (_Float16 *)(out + id % 4) + i, _Float16(in[id][i]));
#endif
}
