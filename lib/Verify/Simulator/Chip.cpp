// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Chip.h"

#include "Model/Product.h"

#include "pumice/Support/Error.h"
#include "pumice/Verify/Simulator/ChipInfo.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace pumice::sim;
using enum Family;

// clang-format off
static constexpr Chip kChips[] = {
  // name             ELF machine                            family   VGPRs
  {"gfx906",          EF_AMDGPU_MACH_AMDGCN_GFX906,          Vega20,   256,  4},
  {"gfx908",          EF_AMDGPU_MACH_AMDGCN_GFX908,          Cdna1,    256,  4},
  {"gfx90a",          EF_AMDGPU_MACH_AMDGCN_GFX90A,          Cdna2,    512,  8},
  {"gfx942",          EF_AMDGPU_MACH_AMDGCN_GFX942,          Cdna3,    512,  8},
  {"gfx950",          EF_AMDGPU_MACH_AMDGCN_GFX950,          Cdna4,    512,  8},
  {"gfx9-4-generic",  EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC,  Cdna3,    512,  8},
  {"gfx1010",         EF_AMDGPU_MACH_AMDGCN_GFX1010,         Rdna1,   1024,  8},
  {"gfx1011",         EF_AMDGPU_MACH_AMDGCN_GFX1011,         Rdna1,   1024,  8},
  {"gfx1012",         EF_AMDGPU_MACH_AMDGCN_GFX1012,         Rdna1,   1024,  8},
  {"gfx1013",         EF_AMDGPU_MACH_AMDGCN_GFX1013,         Rdna1,   1024,  8},
  {"gfx1030",         EF_AMDGPU_MACH_AMDGCN_GFX1030,         Rdna2,   1024, 16},
  {"gfx1031",         EF_AMDGPU_MACH_AMDGCN_GFX1031,         Rdna2,   1024, 16},
  {"gfx1032",         EF_AMDGPU_MACH_AMDGCN_GFX1032,         Rdna2,   1024, 16},
  {"gfx1033",         EF_AMDGPU_MACH_AMDGCN_GFX1033,         Rdna2,   1024, 16},
  {"gfx1034",         EF_AMDGPU_MACH_AMDGCN_GFX1034,         Rdna2,   1024, 16},
  {"gfx1035",         EF_AMDGPU_MACH_AMDGCN_GFX1035,         Rdna2,   1024, 16},
  {"gfx1036",         EF_AMDGPU_MACH_AMDGCN_GFX1036,         Rdna2,   1024, 16},
  {"gfx10-3-generic", EF_AMDGPU_MACH_AMDGCN_GFX10_3_GENERIC, Rdna2,   1024, 16},
  {"gfx1100",         EF_AMDGPU_MACH_AMDGCN_GFX1100,         Rdna3,   1536, 24},
  {"gfx1101",         EF_AMDGPU_MACH_AMDGCN_GFX1101,         Rdna3,   1536, 24},
  {"gfx1102",         EF_AMDGPU_MACH_AMDGCN_GFX1102,         Rdna3,   1024, 16},
  {"gfx1103",         EF_AMDGPU_MACH_AMDGCN_GFX1103,         Rdna3,   1024, 16},
  {"gfx1150",         EF_AMDGPU_MACH_AMDGCN_GFX1150,         Rdna3,   1024, 16},
  {"gfx1151",         EF_AMDGPU_MACH_AMDGCN_GFX1151,         Rdna3,   1536, 24},
  {"gfx1152",         EF_AMDGPU_MACH_AMDGCN_GFX1152,         Rdna3,   1024, 16},
  {"gfx1153",         EF_AMDGPU_MACH_AMDGCN_GFX1153,         Rdna3,   1024, 16},
  {"gfx11-generic",   EF_AMDGPU_MACH_AMDGCN_GFX11_GENERIC,   Rdna3,   1024, 16},
  {"gfx1200",         EF_AMDGPU_MACH_AMDGCN_GFX1200,         Rdna4,   1536, 24},
  {"gfx1201",         EF_AMDGPU_MACH_AMDGCN_GFX1201,         Rdna4,   1536, 24},
  {"gfx12-generic",   EF_AMDGPU_MACH_AMDGCN_GFX12_GENERIC,   Rdna4,   1536, 24},
  {"gfx1250",         EF_AMDGPU_MACH_AMDGCN_GFX1250,         Gfx1250, 1024, 16},
};
// clang-format on

StringRef pumice::sim::getChipName(StringRef arch) {
  size_t start = arch.find("gfx");
  return start == StringRef::npos ? arch : arch.substr(start).split(':').first;
}

const Chip *pumice::sim::findChip(StringRef arch) {
  for (const Chip &chip : kChips)
    if (chip.name == getChipName(arch))
      return &chip;
  return nullptr;
}

std::optional<ChipInfo> pumice::sim::getChipInfo(StringRef arch) {
  const Chip *chip = findChip(arch);
  if (!chip)
    return std::nullopt;
  return ChipInfo{chip->name, chip->isRdna() ? 32U : 64U,
                  Product::get(*chip).computeUnits};
}

Error pumice::sim::refuseArch(StringRef arch) {
  StringRef name = getChipName(arch);
  if (!name.starts_with("gfx") && !arch.starts_with("sm_"))
    return pumice::invalid("'" + arch +
                           "' names no chip; write it like gfx942");
  return pumice::unsupported(
      "'" + arch + "' is not simulated; these chips are: " + listChips());
}

const Chip *pumice::sim::findChipByElfMachine(unsigned machine) {
  for (const Chip &chip : kChips)
    if (chip.elfMachine == machine)
      return &chip;
  return nullptr;
}

bool pumice::sim::runsOn(const Chip &built, const Chip &chip) {
  if (built.name == "gfx9-4-generic")
    return chip.is(Cdna3, Cdna4);
  return &built == &chip ||
         (built.name.ends_with("-generic") && built.family == chip.family);
}

std::string pumice::sim::listChips() {
  std::string names;
  for (const Chip &chip : kChips)
    names += (names.empty() ? "" : ", ") + chip.name.str();
  return names;
}
