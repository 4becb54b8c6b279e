// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The arithmetic of the vector ALU, apart from how operands are found.
//
// An operation maps arrays of lanes to an array of lanes. Narrow values reach
// it widened, so one f32 addition serves f16, packed f16, SDWA, DPP and VOPD.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTOROPS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTOROPS_H

#include "Isa/Instruction.h"

#include "llvm/ADT/StringMap.h"

#include <cstring>
#include <utility>

namespace pumice::sim {

inline constexpr unsigned kMaxSources = 5;

using LaneFunction = void (*)(const void *const *sources, void *result,
                              unsigned lanes);

struct VectorOp {
  enum Flags : uint8_t {
    /// The destination is also the last source.
    Accumulates = 1,
    /// The first two operands each give two sources: their halves.
    SplitsHalves = 2,
    /// On gfx9, a 16-bit result leaves the other half alone instead of
    /// clearing it. From gfx10 on all do.
    KeepsOtherHalf = 4,
  };

  /// The type of the result, a colon, and the types of the sources:
  ///
  ///   w s   unsigned and signed 16 bits, which arrive as 32
  ///   u i   32 bits               U I   64 bits
  ///   h b   f16 and bf16, which arrive as f32
  ///   f d   f32 and f64           q     an 8-bit or 4-bit float, as f32
  ///   m     the lane's bit of a mask; VCC if no operand is left for it
  ///   l     the lane's number     k     a constant that the decoder supplies
  std::string signature;
  LaneFunction function = nullptr;
  unsigned flags = 0;
  Rate rate = Rate::Full;
  /// If set, gives a mask (such as the carry) for a second destination.
  LaneFunction maskFunction = nullptr;
};

/// By gfx9 name, without the "v_". Where an integer operation saturates under
/// the clamp modifier, there is a second entry that ends in "_clamp". The dot
/// products into f32 have others that end in "_flushing" and "_truncating".
using VectorOpTable = llvm::StringMap<VectorOp>;
void addIntegerOps(VectorOpTable &table);
void addFloatOps(VectorOpTable &table);

/// Takes the name of any generation. Returns null for an unknown one.
const VectorOp *findVectorOp(llvm::StringRef name);

template <typename T>
T loadLane(const void *lanes, unsigned lane) {
  T value;
  std::memcpy(&value, static_cast<const char *>(lanes) + lane * sizeof(T),
              sizeof(T));
  return value;
}

template <typename F, typename R, typename... Args>
LaneFunction makeLaneFunction(R (F::*)(Args...) const) {
  return
      [](const void *const *sources, void *__restrict result, unsigned lanes) {
        using Result = std::conditional_t<sizeof(R) < 4, uint32_t, R>;
        [&]<size_t... I>(std::index_sequence<I...>) {
          const void *from[] = {sources[I]...};
          for (unsigned lane = 0; lane < lanes; ++lane) {
            Result value = F()(loadLane<Args>(from[I], lane)...);
            std::memcpy(static_cast<char *>(result) + lane * sizeof(value),
                        &value, sizeof(value));
          }
        }(std::index_sequence_for<Args...>());
      };
}

/// Applies a lambda without captures to every lane.
template <typename F>
LaneFunction lanewise(F) {
  return makeLaneFunction(&F::operator());
}

/// The number of leading bits that equal the sign, or -1 if all do.
template <typename Int>
int countSignBits(Int value) {
  auto bits =
      static_cast<std::make_unsigned_t<Int>>(value < 0 ? ~value : value);
  return bits ? std::countl_zero(bits) : -1;
}

// Shorthand for the tables of ops.
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

#define OP1(T, EXPRESSION) lanewise([](T a) { return EXPRESSION; })
#define OP2(T, EXPRESSION) lanewise([](T a, T b) { return EXPRESSION; })
#define OP3(T, EXPRESSION) lanewise([](T a, T b, T c) { return EXPRESSION; })

inline constexpr unsigned kKeeps = VectorOp::KeepsOtherHalf;

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_VECTOROPS_H
