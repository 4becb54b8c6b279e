// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Constants.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
struct Value {
  constexpr Value(double number, bool isFitted = false)
      : number(number), isFitted(isFitted) {}
  double number;
  bool isFitted;
};

struct Row {
  StringLiteral name;
  double Constants::*member;
  Value values[8];
};
} // namespace

static constexpr Row kRows[] = {
#define FIT(number) Value(number, /*isFitted=*/true)
#define CONSTANT(name, ...) {#name, &Constants::name, {__VA_ARGS__}},
#include "Model/Constants.def"
#undef FIT
};

static unsigned getColumn(const Chip &chip) {
  // In the order of Family.
  static constexpr unsigned kColumns[] = {0, 0, 1, 2, 3, 4, 4, 5, 6, 7};
  return kColumns[unsigned(chip.family)];
}

Constants Constants::get(const Chip &chip) {
  Constants constants = {};
  for (const Row &row : kRows)
    constants.*row.member = row.values[getColumn(chip)].number;
  return constants;
}

bool Constants::areCalibrated(const Chip &chip) {
  return any_of(kRows, [&](const Row &row) {
    return row.values[getColumn(chip)].isFitted;
  });
}

Expected<Constants> Constants::with(StringRef changes) const {
  // Within this, no rate becomes 0 and no time overflows.
  constexpr double kMostFactor = 100;
  Constants changed = *this;
  for (StringRef change : split(changes, ',')) {
    auto [name, text] = change.split('=');
    const Row *row =
        find_if(kRows, [&](const Row &row) { return row.name == name.trim(); });
    if (row == std::end(kRows))
      return invalid(
          "the time model has no constant '" + name.trim() + "'; it has " +
          join(map_range(kRows, [](const Row &row) { return row.name; }),
               ", "));
    double usual = this->*row->member, value = 0;
    double least = usual / kMostFactor;
    double most = (usual > 0 ? usual : 1) * kMostFactor;
    if (text.trim().getAsDouble(value) || !(value >= least && value <= most))
      return invalid(formatv("'{0}' needs a number from {1} to {2}, as in "
                             "{3}={4}",
                             change.trim(), format("%g", least),
                             format("%g", most), row->name,
                             format("%g", usual)));
    changed.*row->member = value;
  }
  return changed;
}
