// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An explanation as plain text.

#include "pumice/Driver/Explain/Explanation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace pumice;

std::string pumice::describeLayout(const LinearLayout &layout) {
  std::string text;
  raw_string_ostream os(text);
  auto printBases = [&](StringRef name, ArrayRef<Bits> bases) {
    os << ", " << name << " = [";
    interleaveComma(bases, os, [&](Bits basis) {
      interleaveComma(layout.shape.getCoordinates(basis), os << '[');
      os << ']';
    });
    os << ']';
  };
  interleaveComma(layout.shape.getExtents(), os << '(');
  os << ')';
  printBases("register", layout.registers);
  printBases("lane", layout.lanes);
  printBases("wave", layout.waves);
  return text;
}

static void printNote(const Explanation::Note &note, raw_ostream &os) {
  os.indent(note.isDetail ? 4 : 2);
  if (!note.place.empty())
    os << note.place << ": ";
  os << note.text;
  for (const auto &[role, index] : note.layouts)
    os << ", " << role << " L" << index;
  os << '\n';
}

static std::string drawLifetime(const Explanation::LdsBuffer &buffer) {
  constexpr int kWidth = 32;
  std::string bar(kWidth, '.');
  for (int i = static_cast<int>(buffer.begin * kWidth);
       i < std::min<double>(buffer.end * kWidth, kWidth); ++i)
    bar[i] = '#';
  return bar;
}

void Explanation::printText(raw_ostream &os) const {
  os << kernel << " on " << target->chip << '\n';
  for (const Section &section : sections) {
    os << '\n' << section.title << '\n';
    if (section.notes.empty())
      os << "  none\n";
    for (const Note &note : section.notes)
      printNote(note, os);
  }

  os << formatv("\nLDS over time: {0} of {1} bytes\n", ldsBytes,
                target->family.ldsBytes);
  for (const LdsBuffer &buffer : buffers)
    os << formatv("  {0,6} to {1,6} {2} {3}: {4}\n", buffer.offset,
                  buffer.offset + buffer.bytes, drawLifetime(buffer),
                  buffer.place, buffer.text);

  if (!layouts.empty())
    os << "\nLayouts\n";
  for (auto [index, layout] : enumerate(layouts))
    os << "  L" << index << ": " << describeLayout(layout) << '\n';
}
