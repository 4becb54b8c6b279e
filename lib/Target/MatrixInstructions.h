// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The matrix instructions of each family. Among those for the same operand
// types, the first is the default.
//
// Permuting k in the same way in A and B does not change a product, so every
// AMD form is written as if each lane held one run of k.

#ifndef PUMICE_LIB_TARGET_MATRIXINSTRUCTIONS_H
#define PUMICE_LIB_TARGET_MATRIXINSTRUCTIONS_H

#include "pumice/Target/Target.h"

namespace pumice::matrix {

inline constexpr Fragment kMfma16{"n0 n1 n2 n3 m2 m3", "m0 m1"};
inline constexpr Fragment kMfma32{"n0 n1 n2 n3 n4 m2", "m0 m1 m3 m4"};
inline constexpr Fragment kWmma11{"n0 n1 n2 n3 m0", "m1 m2 m3"};
inline constexpr Fragment kWmma12{"n0 n1 n2 n3 m3", "m0 m1 m2"};

// clang-format off
#define PUMICE_FORM16(NAME, ACCUMULATOR, LANES, ELEMENTS)                      \
  inline constexpr MatrixForm NAME{{"m0 m1 m2 m3 " LANES, ELEMENTS},           \
                                   {"n0 n1 n2 n3 " LANES, ELEMENTS}, ACCUMULATOR}
#define PUMICE_FORM32(NAME, LANES, ELEMENTS)                                   \
  inline constexpr MatrixForm NAME{{"m0 m1 m2 m3 m4 " LANES, ELEMENTS},        \
                                   {"n0 n1 n2 n3 n4 " LANES, ELEMENTS}, kMfma32}
PUMICE_FORM16(k16x4,       kMfma16, "k0 k1", "");
PUMICE_FORM16(k16x8,       kMfma16, "k1 k2", "k0");
PUMICE_FORM16(k16x16,      kMfma16, "k2 k3", "k0 k1");
PUMICE_FORM16(k16x32,      kMfma16, "k3 k4", "k0 k1 k2");
PUMICE_FORM16(k16x64,      kMfma16, "k4 k5", "k0 k1 k2 k3");
PUMICE_FORM16(k16x128,     kMfma16, "k5 k6", "k0 k1 k2 k3 k4");
PUMICE_FORM32(k32x2,                "k0",    "");
PUMICE_FORM32(k32x4,                "k1",    "k0");
PUMICE_FORM32(k32x8,                "k2",    "k0 k1");
PUMICE_FORM32(k32x16,               "k3",    "k0 k1 k2");
PUMICE_FORM32(k32x32,               "k4",    "k0 k1 k2 k3");
PUMICE_FORM32(k32x64,               "k5",    "k0 k1 k2 k3 k4");
PUMICE_FORM16(kWmmaCopied, kWmma11, "-",     "k0 k1 k2 k3");
PUMICE_FORM16(kWmma4,      kWmma12, "k1",    "k0");
PUMICE_FORM16(kWmma16,     kWmma12, "k3",    "k0 k1 k2");
PUMICE_FORM16(kWmma32,     kWmma12, "k4",    "k0 k1 k2 k3");
PUMICE_FORM16(kWmma64,     kWmma12, "k5",    "k0 k1 k2 k3 k4");
#undef PUMICE_FORM16
#undef PUMICE_FORM32

// Two mma.sync side by side make a square. A lane's results are neighbours
// along PTX's n, so that is called m here, and PTX's B is `a`.
inline constexpr Fragment kMmaSums{"m1 m2 n0 n1 n2", "m0 n3 m3"};
inline constexpr MatrixForm
    kMma16{{"k1 k2 m0 m1 m2", "k0 k3 m3"},    {"k1 k2 n0 n1 n2", "k0 n3 k3"},    kMmaSums},
    kMma32{{"k2 k3 m0 m1 m2", "k0 k1 k4 m3"}, {"k2 k3 n0 n1 n2", "k0 k1 n3 k4"}, kMmaSums};

using enum OperandType;
using enum MatrixInstruction::Carrier;

inline constexpr llvm::StringLiteral
    kPlain = "a b c",
    kMfma = "a b c i32:0 i32:0 i32:0",
    kSigned = "i1:1 a i1:1 b c i1:0",
    kScaledFp4 = "a b c i32:4 i32:4 sa sb",
    kWideFloat = "i1:0 a i1:0 b i16:0 c i1:0 i1:0",
    kWideSigned = "i1:1 a i1:1 b c i1:0 i1:0 i1:0",
    kWideFp8 = "a b i16:0 c i1:0 i1:0";

inline constexpr MatrixInstruction kCdna1[] = {
    {"mfma.f32.16x16x4f32",  F32,  F32,  &k16x4,  32, Elements, kMfma},
    {"mfma.f32.32x32x2f32",  F32,  F32,  &k32x2,  64, Elements, kMfma},
    {"mfma.f32.16x16x16f16", F16,  F16,  &k16x16, 32, Elements, kMfma},
    {"mfma.f32.32x32x8f16",  F16,  F16,  &k32x8,  64, Elements, kMfma},
    {"mfma.f32.16x16x8bf16", BF16, BF16, &k16x8,  32, I16,      kMfma},
    {"mfma.f32.32x32x4bf16", BF16, BF16, &k32x4,  64, I16,      kMfma},
    {"mfma.i32.16x16x16i8",  I8,   I8,   &k16x16, 32, I32,      kMfma},
    {"mfma.i32.32x32x8i8",   I8,   I8,   &k32x8,  64, I32,      kMfma},
};

inline constexpr MatrixInstruction kCdna2[] = {
    {"mfma.f32.16x16x4f32",      F32,  F32,  &k16x4,  32, Elements, kMfma},
    {"mfma.f32.32x32x2f32",      F32,  F32,  &k32x2,  64, Elements, kMfma},
    {"mfma.f32.16x16x16f16",     F16,  F16,  &k16x16, 32, Elements, kMfma},
    {"mfma.f32.32x32x8f16",      F16,  F16,  &k32x8,  64, Elements, kMfma},
    {"mfma.f32.16x16x16bf16.1k", BF16, BF16, &k16x16, 32, I16,      kMfma},
    {"mfma.f32.32x32x8bf16.1k",  BF16, BF16, &k32x8,  64, I16,      kMfma},
    {"mfma.i32.16x16x16i8",      I8,   I8,   &k16x16, 32, I32,      kMfma},
    {"mfma.i32.32x32x8i8",       I8,   I8,   &k32x8,  64, I32,      kMfma},
};

inline constexpr MatrixInstruction kCdna3[] = {
    {"mfma.f32.16x16x4f32",       F32,      F32,      &k16x4,  32, Elements, kMfma},
    {"mfma.f32.32x32x2f32",       F32,      F32,      &k32x2,  64, Elements, kMfma},
    {"mfma.f32.16x16x16f16",      F16,      F16,      &k16x16, 16, Elements, kMfma},
    {"mfma.f32.32x32x8f16",       F16,      F16,      &k32x8,  32, Elements, kMfma},
    {"mfma.f32.16x16x16bf16.1k",  BF16,     BF16,     &k16x16, 16, I16,      kMfma},
    {"mfma.f32.32x32x8bf16.1k",   BF16,     BF16,     &k32x8,  32, I16,      kMfma},
    {"mfma.i32.16x16x32.i8",      I8,       I8,       &k16x32, 16, I64,      kMfma},
    {"mfma.i32.32x32x16.i8",      I8,       I8,       &k32x16, 32, I64,      kMfma},
    {"mfma.f32.16x16x32.fp8.fp8", E4M3FNUZ, E4M3FNUZ, &k16x32, 16, I64,      kMfma},
    {"mfma.f32.32x32x16.fp8.fp8", E4M3FNUZ, E4M3FNUZ, &k32x16, 32, I64,      kMfma},
    {"mfma.f32.16x16x32.fp8.bf8", E4M3FNUZ, E5M2FNUZ, &k16x32, 16, I64,      kMfma},
    {"mfma.f32.16x16x32.bf8.fp8", E5M2FNUZ, E4M3FNUZ, &k16x32, 16, I64,      kMfma},
    {"mfma.f32.16x16x32.bf8.bf8", E5M2FNUZ, E5M2FNUZ, &k16x32, 16, I64,      kMfma},
};

/// All of the above that come before fp8.
inline constexpr llvm::ArrayRef<MatrixInstruction> kCdna3And4(kCdna3, 8);

inline constexpr MatrixInstruction kCdna4[] = {
    {"mfma.f32.16x16x4f32",             F32,  F32,  &k16x4,   32, Elements, kMfma},
    {"mfma.f32.32x32x2f32",             F32,  F32,  &k32x2,   64, Elements, kMfma},
    {"mfma.f32.16x16x32.f16",           F16,  F16,  &k16x32,  16, Elements, kMfma},
    {"mfma.f32.32x32x16.f16",           F16,  F16,  &k32x16,  32, Elements, kMfma},
    {"mfma.f32.16x16x16f16",            F16,  F16,  &k16x16,  16, Elements, kMfma},
    {"mfma.f32.16x16x32.bf16",          BF16, BF16, &k16x32,  16, Elements, kMfma},
    {"mfma.f32.32x32x16.bf16",          BF16, BF16, &k32x16,  32, Elements, kMfma},
    {"mfma.f32.16x16x16bf16.1k",        BF16, BF16, &k16x16,  16, I16,      kMfma},
    {"mfma.i32.16x16x64.i8",            I8,   I8,   &k16x64,  16, I32,      kMfma},
    {"mfma.i32.32x32x32.i8",            I8,   I8,   &k32x32,  32, I32,      kMfma},
    {"mfma.i32.16x16x32.i8",            I8,   I8,   &k16x32,  16, I64,      kMfma},
    // With both scales a constant 0, LLVM takes the instruction that has none.
    // The chip may order K otherwise for fp8 than these forms do. That changes
    // no sum while both operands are fp8 and neither is scaled.
    {"mfma.scale.f32.16x16x128.f8f6f4:fp8.fp8",   E4M3, E4M3, &k16x128, 32, I32,
     "a b c i32:0 i32:0 i32:0 i32:0 i32:0 i32:0"},
    {"mfma.scale.f32.16x16x128.f8f6f4:fp8.bf8",   E4M3, E5M2, &k16x128, 32, I32,
     "a b c i32:0 i32:1 i32:0 i32:0 i32:0 i32:0"},
    {"mfma.scale.f32.16x16x128.f8f6f4:bf8.fp8",   E5M2, E4M3, &k16x128, 32, I32,
     "a b c i32:1 i32:0 i32:0 i32:0 i32:0 i32:0"},
    {"mfma.scale.f32.16x16x128.f8f6f4:bf8.bf8",   E5M2, E5M2, &k16x128, 32, I32,
     "a b c i32:1 i32:1 i32:0 i32:0 i32:0 i32:0"},
    {"mfma.scale.f32.32x32x64.f8f6f4:fp8.fp8",    E4M3, E4M3, &k32x64,  64, I32,
     "a b c i32:0 i32:0 i32:0 i32:0 i32:0 i32:0"},
    {"mfma.f32.16x16x32.fp8.fp8",       E4M3, E4M3, &k16x32,  16, I64,      kMfma},
    {"mfma.f32.32x32x16.fp8.fp8",       E4M3, E4M3, &k32x16,  32, I64,      kMfma},
    {"mfma.f32.16x16x32.fp8.bf8",       E4M3, E5M2, &k16x32,  16, I64,      kMfma},
    {"mfma.f32.16x16x32.bf8.fp8",       E5M2, E4M3, &k16x32,  16, I64,      kMfma},
    {"mfma.f32.16x16x32.bf8.bf8",       E5M2, E5M2, &k16x32,  16, I64,      kMfma},
    {"mfma.scale.f32.16x16x128.f8f6f4", E2M1, E2M1, &k16x128, 16, I32,      kScaledFp4},
};

inline constexpr MatrixInstruction kRdna3[] = {
    {"wmma.f32.16x16x16.f16",  F16,  F16,  &kWmmaCopied, 32, Elements, kPlain},
    {"wmma.f32.16x16x16.bf16", BF16, BF16, &kWmmaCopied, 32, I16,      kPlain},
    {"wmma.i32.16x16x16.iu8",  I8,   I8,   &kWmmaCopied, 32, I32,      kSigned},
};

inline constexpr MatrixInstruction kRdna4[] = {
    {"wmma.f32.16x16x16.f16",     F16,  F16,  &kWmma16, 16, Elements, kPlain},
    {"wmma.f32.16x16x16.bf16",    BF16, BF16, &kWmma16, 16, I16,      kPlain},
    {"wmma.i32.16x16x16.iu8",     I8,   I8,   &kWmma16, 8,  I32,      kSigned},
    {"wmma.f32.16x16x16.fp8.fp8", E4M3, E4M3, &kWmma16, 8,  I32,      kPlain},
    {"wmma.f32.16x16x16.fp8.bf8", E4M3, E5M2, &kWmma16, 8,  I32,      kPlain},
    {"wmma.f32.16x16x16.bf8.fp8", E5M2, E4M3, &kWmma16, 8,  I32,      kPlain},
    {"wmma.f32.16x16x16.bf8.bf8", E5M2, E5M2, &kWmma16, 8,  I32,      kPlain},
};

inline constexpr MatrixInstruction kGfx1250[] = {
    {"wmma.f32.16x16x4.f32",      F32,  F32,  &kWmma4,  16, Elements, kWideFloat},
    {"wmma.f32.16x16x32.f16",     F16,  F16,  &kWmma32, 8,  Elements, kWideFloat},
    {"wmma.f32.16x16x32.bf16",    BF16, BF16, &kWmma32, 8,  Elements, kWideFloat},
    {"wmma.i32.16x16x64.iu8",     I8,   I8,   &kWmma64, 16, I32,      kWideSigned},
    {"wmma.f32.16x16x64.fp8.fp8", E4M3, E4M3, &kWmma64, 8,  I32,      kWideFp8},
    {"wmma.f32.16x16x64.fp8.bf8", E4M3, E5M2, &kWmma64, 8,  I32,      kWideFp8},
    {"wmma.f32.16x16x64.bf8.fp8", E5M2, E4M3, &kWmma64, 8,  I32,      kWideFp8},
    {"wmma.f32.16x16x64.bf8.bf8", E5M2, E5M2, &kWmma64, 8,  I32,      kWideFp8},
};

inline constexpr MatrixInstruction kHopper[] = {
    {"mma.m16n8k16.row.col.f32.f32", F16,  F16,  &kMma16, 12, Elements, kPlain},
    {"mma.m16n8k16.row.col.bf16",    BF16, BF16, &kMma16, 12, I32,      kPlain},
    {"mma.m16n8k32.row.col.s8",      I8,   I8,   &kMma32, 12, I32,      kPlain},
};

inline constexpr MatrixInstruction kAsyncHopper[] = {
    kHopper[0], kHopper[1], kHopper[2],
    {"wgmma.k16.f32.f16.f16",   F16,  F16,  &kMma16, 8, I32, kPlain, 4},
    {"wgmma.k16.f32.bf16.bf16", BF16, BF16, &kMma16, 8, I32, kPlain, 4},
    {"wgmma.k32.s32.s8.s8",     I8,   I8,   &kMma32, 8, I32, kPlain, 4},
};
// clang-format on

} // namespace pumice::matrix

#endif // PUMICE_LIB_TARGET_MATRIXINSTRUCTIONS_H
