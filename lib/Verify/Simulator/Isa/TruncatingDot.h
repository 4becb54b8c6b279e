// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// gfx11's c + a0 * b0 + a1 * b1 for 16-bit floats, which is V_DOT2 and each of
// the eight steps of a WMMA. The rules were inferred from gfx1151 and gfx1100
// in ROCm/rocm-systems#12056.
//
// The products are exact. The three terms are then cut to whole units of
//
//   2 ^ max(exponent(a) + exponent(b) - 24, exponent(c) - 26)
//
// and a product whose sign is not that of c is complemented, without the carry
// that would negate it. So each such product, even a zero, takes the sum one
// unit too far: -1 + 3 * 8 + 8 * 4 is a last place above 55.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRUNCATINGDOT_H
#define PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRUNCATINGDOT_H

#include <array>
#include <cstdint>

namespace pumice::sim {

/// All values travel as float, and this says what they are in registers.
enum class DotType : uint8_t { F32, F16, BF16 };

float addTruncatingDot(DotType factors, float a0, float a1, float b0, float b1,
                       float c);

using DotTile = std::array<std::array<float, 16>, 16>;

/// sums[row][column] += a[k][row] * b[k][column], for two k at a time.
void addTruncatingProduct(DotType factors, DotType result, const DotTile &a,
                          const DotTile &b, DotTile &sums);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_ISA_TRUNCATINGDOT_H
