// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An explanation as a web page, with pictures of layouts and LDS banks.

#include "pumice/Driver/Explain/Explanation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static constexpr StringLiteral kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 1240px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.3em } h1, li, figcaption { overflow-wrap: anywhere }
h2 { font-size: 1.1em; border-bottom: 1px solid #d0d7de; margin-top: 1.6em }
ul { list-style: none; padding: 0 } .detail { margin-left: 2.5em }
.place { color: #57606a; font-family: monospace; margin-right: .6em }
.time { position: relative; height: 220px; border: 1px solid #8c959f }
.time a { position: absolute; box-sizing: border-box; min-height: 3px;
          border: 1px solid #fff; overflow: hidden; color: inherit;
          padding: 0 .3em; font-size: 13px }
.figures { display: flex; flex-wrap: wrap; gap: 1.5em }
figure { margin: 0; width: 600px; max-width: 100%; overflow-x: auto }
figure:target { outline: 3px solid #0969da }
code { font-size: 12px }
table { border-collapse: collapse; font: 10px/15px monospace; margin-top: .4em }
td { min-width: 17px; padding: 0; text-align: center; border: 1px solid #fff;
     background: hsl(var(--h) 70% calc(var(--l) * 1%)) }
)";

static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream os(escaped);
  printHTMLEscaped(text, os);
  return escaped;
}

/// Successive numbers get hues that lie far apart.
static unsigned getHue(size_t number) { return (210 + number * 137) % 360; }

namespace {
struct Cell {
  int64_t number;
  unsigned hue, lightness;
};
} // namespace

/// Draws the first rows and columns of a tile. The columns are its last
/// dimension of extent above 1, and the rows all others.
static void drawTile(ArrayRef<int64_t> shape, raw_ostream &os,
                     llvm::function_ref<Cell(SmallVector<int64_t>)> getCell) {
  constexpr int64_t kMaxSide = 32;
  int64_t elements = 1, columns = 1;
  for (int64_t extent : shape) {
    elements *= extent;
    columns = extent > 1 ? extent : columns;
  }
  int64_t rows = elements / columns;
  os << "<table>\n";
  for (int64_t row = 0; row < std::min(rows, kMaxSide); ++row) {
    os << "<tr>";
    for (int64_t column = 0; column < std::min(columns, kMaxSide); ++column) {
      SmallVector<int64_t> at(shape.size());
      int64_t rest = row * columns + column;
      for (size_t dim = shape.size(); dim-- > 0; rest /= shape[dim])
        at[dim] = rest % shape[dim];
      Cell cell = getCell(at);
      os << "<td style=\"--h:" << cell.hue << ";--l:" << cell.lightness << "\">"
         << cell.number;
    }
    os << '\n';
  }
  os << "</table>\n";
  if (std::max(rows, columns) > kMaxSide)
    os << formatv("<small>The top left of {0} rows and {1} columns.</small>\n",
                  rows, columns);
}

static void drawLayout(const LinearLayout &layout, raw_ostream &os) {
  Bases threads = layout.getThreadBases();
  unsigned numLanes = 1U << layout.lanes.size();
  drawTile(layout.shape.getExtents(), os, [&](ArrayRef<int64_t> at) -> Cell {
    int64_t element = layout.shape.getElement(at);
    unsigned thread = 0;
    for (auto [bit, basis] : enumerate(threads))
      thread |= (element & basis ? 1U : 0U) << bit;
    unsigned lane = thread % numLanes;
    return {lane, getHue(thread / numLanes), 92 - 34 * lane / numLanes};
  });
}

static void drawBanks(const Explanation::LdsBuffer &buffer, const IndexMap &map,
                      unsigned numBanks, raw_ostream &os) {
  drawTile(map.getShape(), os, [&](SmallVector<int64_t> at) -> Cell {
    at.resize(map.extents.size());
    int64_t index = map.index.evaluate(at);
    size_t swizzled = buffer.swizzle.size();
    index = index >> swizzled << swizzled |
            applyBases(buffer.swizzle, index & ((1 << swizzled) - 1));
    int64_t bank =
        (buffer.offset * 8 + index * buffer.elementBits) / 32 % numBanks;
    return {bank, static_cast<unsigned>(bank * 360 / numBanks), 78};
  });
}

static std::string describePlace(StringRef place) {
  return place.empty() ? "" : "<span class=place>" + escape(place) + "</span>";
}

static void printSection(const Explanation::Section &section, raw_ostream &os) {
  os << "<h2>" << escape(section.title) << "</h2>\n";
  if (section.isPreformatted && !section.notes.empty()) {
    os << "<pre>";
    for (const Explanation::Note &note : section.notes)
      os << escape(note.text) << '\n';
    os << "</pre>\n";
    return;
  }
  os << "<ul>\n";
  if (section.notes.empty())
    os << "<li>none\n";
  for (const Explanation::Note &note : section.notes) {
    os << (note.isDetail ? "<li class=detail>" : "<li>")
       << describePlace(note.place) << escape(note.text);
    for (const auto &[role, index] : note.layouts)
      os << formatv(", {0} <a href=\"#L{1}\">L{1}</a>", escape(role), index);
    os << '\n';
  }
  os << "</ul>\n";
}

static void printLds(const Explanation &explanation, raw_ostream &os) {
  const Family &family = explanation.target->family;
  os << formatv("<h2>LDS over time: {0} of {1} bytes</h2>\n",
                explanation.ldsBytes, family.ldsBytes);
  if (explanation.buffers.empty())
    return;
  os << "<p>The kernel runs from left to right, and offsets go down.\n"
        "<div class=time>\n";
  auto getShare = [&](int64_t bytes) {
    return static_cast<double>(bytes) /
           static_cast<double>(explanation.ldsBytes);
  };
  for (auto [index, buffer] : enumerate(explanation.buffers))
    os << formatv("<a href=\"#B{0}\" title=\"B{0}\" style=\"left:{1:P};"
                  "width:{2:P};top:{3:P};height:{4:P};"
                  "background:hsl({5} 70% 78%)\">B{0}</a>\n",
                  index, buffer.begin, buffer.end - buffer.begin,
                  getShare(buffer.offset), getShare(buffer.bytes),
                  getHue(index));
  os << "</div>\n<h2>LDS banks</h2>\n<p>Each element shows the bank, of "
     << family.ldsBanks << ", that holds it.\n<div class=figures>\n";
  for (auto [index, buffer] : enumerate(explanation.buffers)) {
    os << formatv("<figure id=B{0}><figcaption><b>B{0}</b> {1}bytes {2} to "
                  "{3}: {4}</figcaption>\n",
                  index, describePlace(buffer.place), buffer.offset,
                  buffer.offset + buffer.bytes, escape(buffer.text));
    if (const std::optional<IndexMap> &map = buffer.map)
      drawBanks(buffer, *map, family.ldsBanks, os);
    os << "</figure>\n";
  }
  os << "</div>\n";
}

void Explanation::printHtml(raw_ostream &os) const {
  std::string title = escape(kernel) + " on " + escape(target->chip);
  os << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
        "<meta name=viewport content=\"width=device-width\">\n<title>"
     << title << "</title>\n<style>" << kStyle << "</style>\n<h1>" << title
     << "</h1>\n";
  for (const Section &section : sections)
    printSection(section, os);
  printLds(*this, os);

  if (!layouts.empty())
    os << "<h2>Layouts</h2>\n<p>Each element shows the first lane that holds "
          "it, in the colour of its wave.\n";
  os << "<div class=figures>\n";
  for (auto [index, layout] : enumerate(layouts)) {
    os << formatv("<figure id=L{0}><figcaption><b>L{0}</b> <code>{1}</code>"
                  "</figcaption>\n",
                  index, describeLayout(layout));
    drawLayout(layout, os);
    os << "</figure>\n";
  }
  os << "</div>\n</html>\n";
}
