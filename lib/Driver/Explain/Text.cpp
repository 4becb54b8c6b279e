// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An explanation as plain text.

#include "pumice/Driver/Explain/Explanation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatAdapters.h"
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

std::string Explanation::LdsBuffer::describe() const {
  return place.describe().empty() ? text : text + " for " + place.describe();
}

/// Breaks `text` between words, and indents its later lines as far as `lead`.
static void printWrapped(StringRef lead, StringRef text, raw_ostream &os) {
  constexpr size_t kWidth = 96;
  size_t room = kWidth - lead.size();
  os << lead;
  while (text.size() > room && text.take_front(room + 1).contains(' ')) {
    size_t end = text.rfind(' ', room + 1);
    os << text.take_front(end) << '\n';
    os.indent(lead.size());
    text = text.drop_front(end + 1);
  }
  os << text << '\n';
}

static void printNotes(ArrayRef<Explanation::Note> notes, bool withLayouts,
                       raw_ostream &os) {
  Explanation::Place last;
  for (const Explanation::Note &note : notes) {
    const Explanation::Place &place = note.place;
    if (!note.isDetail && std::exchange(last, place) != place &&
        !place.describe().empty())
      os << "  " << place.introduce() << (place.source.empty() ? "" : ":  ")
         << place.source << '\n';
    std::string text = note.text;
    if (note.isDetail && !place.describe().empty())
      text = place.describe() + ": " + text;
    for (const auto &[role, index] : note.layouts)
      if (withLayouts)
        text += formatv(", {0} L{1}", role, index);
    size_t depth = 1 + !last.describe().empty() + note.isDetail;
    if (!text.empty())
      printWrapped(std::string(2 * depth, ' '), text, os);
  }
}

static void printSection(const Explanation::Section &section, bool withLayouts,
                         raw_ostream &os) {
  os << '\n' << section.title << '\n';
  if (section.notes.empty() && section.listing.empty()) {
    os << "  none\n";
    return;
  }
  if (section.isFolded && !withLayouts) {
    os << "  "
       << count_if(section.notes, [](auto &note) { return !note.isDetail; })
       << " settled; --layouts or the HTML page shows how\n";
    return;
  }
  if (!section.legend.empty())
    printWrapped("  ", section.legend, os);
  for (StringRef line : split(section.listing, '\n'))
    if (!line.empty())
      os << "    " << line << '\n';
  printNotes(section.notes, withLayouts, os);
}

static void printSpeed(const Explanation &explanation, raw_ostream &os) {
  constexpr int kBarWidth = 40;
  os << "\nTime\n";
  for (const std::string &sentence : explanation.summary)
    printWrapped("  ", sentence, os);
  if (const std::optional<Roofline> &roofline = explanation.roofline)
    roofline->printText(os << '\n');
  if (!explanation.advice.empty())
    os << "\nWhat could be done\n";
  for (const std::string &advice : explanation.advice)
    printWrapped("  - ", advice, os);
  if (!explanation.usage.empty())
    os << "\nShare of the time that each part is busy\n";
  for (auto [part, share] : explanation.usage)
    os << formatv(
        "  {0,-13}{1,5:P0} {2}\n", part, share,
        fmt_repeat('#', std::max(std::lround(share * kBarWidth), 1L)));
}

static std::string drawLifetime(const Explanation::LdsBuffer &buffer) {
  constexpr int kWidth = 32;
  std::string bar(kWidth, '.');
  for (int i = static_cast<int>(buffer.begin * kWidth);
       i < std::min<double>(buffer.end * kWidth, kWidth); ++i)
    bar[i] = '#';
  return bar;
}

void Explanation::printText(raw_ostream &os, bool withLayouts) const {
  os << kernel << " on " << target->chip << '\n';
  printSpeed(*this, os);
  for (const Section &section : sections)
    printSection(section, withLayouts, os);

  os << formatv("\nLDS over time: {0} of {1} bytes\n", ldsBytes,
                target->family.ldsBytes);
  if (!buffers.empty())
    os << "  Each buffer's bytes, and the part of the kernel that uses it.\n";
  for (const LdsBuffer &buffer : buffers)
    os << formatv("  {0,6} to {1,6} {2} {3}\n", buffer.offset,
                  buffer.offset + buffer.bytes, drawLifetime(buffer),
                  buffer.describe());

  if (!withLayouts || layouts.empty())
    return;
  os << "\nLayouts\n";
  for (auto [index, layout] : enumerate(layouts))
    os << "  L" << index << ": " << describeLayout(layout) << '\n';
}
