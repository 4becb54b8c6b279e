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
       max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.3em } h1, li, dt, dd, figcaption { overflow-wrap: anywhere }
h2 { font-size: 1.1em; border-bottom: 1px solid #d0d7de; margin-top: 1.6em }
summary { cursor: pointer; margin-top: .8em; font-weight: 600 }
.summary p { margin: .3em 0 } .summary p:first-child { font-size: 1.35em }
.legend, .tick, small { color: #57606a; fill: #57606a }
pre { overflow-x: auto } dt { margin-top: .5em } dd { margin-left: 1.5em }
dt code { background: #f0f3f6; padding: .15em .4em; margin-left: .5em }
dd.plain { margin-left: 0 } dd.detail { margin-left: 3em }
svg { width: 580px; max-width: 100%; font-size: 13px }
.grid { stroke: #e3e7eb } .roof { stroke: #1c2128; stroke-width: 2.5 }
.gap { stroke: #0969da; stroke-dasharray: 4 } circle, .kernel { fill: #0969da }
.usage { display: grid; grid-template-columns: auto 3em minmax(6em, 220px);
         gap: .2em .8em; align-content: start; align-items: center }
.usage b { grid-column: 1 / 4; margin: .8em 0 .3em }
.usage i { height: 12px; background: #0969da }
.time { position: relative; height: 220px; border: 1px solid #8c959f }
.time a { position: absolute; box-sizing: border-box; min-height: 3px;
          border: 1px solid #fff; overflow: hidden; color: inherit;
          padding: 0 .3em; font-size: 13px }
.figures { display: flex; flex-wrap: wrap; gap: 1.5em }
figure { margin: 0; width: 620px; max-width: 100%; overflow-x: auto }
figure:target { outline: 3px solid #0969da }
code { font-size: 13px }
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

static void printSpeed(const Explanation &explanation, raw_ostream &os) {
  os << "<div class=summary>\n";
  for (const std::string &sentence : explanation.summary)
    os << "<p>" << escape(sentence) << '\n';
  os << "</div>\n";
  if (const std::optional<Roofline> &roofline = explanation.roofline) {
    roofline->printSvg(os << "<div class=figures>\n");
    os << "<div class=usage><b>Share of the time that each part is busy</b>\n";
    for (auto [part, share] : explanation.usage)
      os << formatv("<span>{0}</span><span>{1:P0}</span>"
                    "<i style=\"width:{1:P}\"></i>\n",
                    part, share);
    os << "</div>\n</div>\n";
  }
  if (explanation.advice.empty())
    return;
  os << "<h2>What could be done</h2>\n<ul>\n";
  for (const std::string &advice : explanation.advice)
    os << "<li>" << escape(advice) << '\n';
  os << "</ul>\n";
}

static void printNotes(const Explanation::Section &section, raw_ostream &os) {
  if (!section.legend.empty())
    os << "<p class=legend>" << escape(section.legend) << '\n';
  if (!section.listing.empty())
    os << "<pre>" << escape(section.listing) << "</pre>\n";
  os << "<dl>\n";
  Explanation::Place last;
  for (const Explanation::Note &note : section.notes) {
    const Explanation::Place &place = note.place;
    std::string name = escape(place.describe());
    if (!note.isDetail && std::exchange(last, place) != place &&
        !name.empty()) {
      os << "<dt>" << escape(place.introduce());
      if (!place.source.empty())
        os << " <code>" << escape(place.source) << "</code>";
      os << '\n';
    }
    if (note.isDetail)
      os << "<dd class=detail>" << name << (name.empty() ? "" : ": ");
    else if (!note.text.empty())
      os << (name.empty() ? "<dd class=plain>" : "<dd>");
    os << escape(note.text);
    for (const auto &[role, index] : note.layouts)
      os << formatv(" <small>{0} <a href=\"#L{1}\">L{1}</a></small>",
                    escape(role), index);
    os << '\n';
  }
  os << "</dl>\n";
}

static bool isEmpty(const Explanation::Section &section) {
  return section.notes.empty() && section.listing.empty();
}

static void printLds(const Explanation &explanation, raw_ostream &os) {
  os << formatv("<h2>LDS over time: {0} of {1} bytes</h2>\n",
                explanation.ldsBytes, explanation.target->family.ldsBytes);
  if (explanation.buffers.empty())
    return;
  os << "<p class=legend>The kernel runs from left to right, and offsets go "
        "down.\n"
        "<div class=time>\n";
  auto getShare = [&](int64_t bytes) {
    return static_cast<double>(bytes) /
           static_cast<double>(explanation.ldsBytes);
  };
  for (auto [index, buffer] : enumerate(explanation.buffers))
    os << formatv("<a href=\"#B{0}\" title=\"{6}\" style=\"left:{1:P};"
                  "width:{2:P};top:{3:P};height:{4:P};"
                  "background:hsl({5} 70% 78%)\">{6}</a>\n",
                  index, buffer.begin, buffer.end - buffer.begin,
                  getShare(buffer.offset), getShare(buffer.bytes),
                  getHue(index), escape(buffer.describe()));
  os << "</div>\n";
}

static void printBanks(const Explanation &explanation, raw_ostream &os) {
  unsigned numBanks = explanation.target->family.ldsBanks;
  os << "<details><summary>LDS banks</summary>\n"
        "<p class=legend>Each element shows the bank, of "
     << numBanks << ", that holds it.\n<div class=figures>\n";
  for (auto [index, buffer] : enumerate(explanation.buffers)) {
    os << formatv(
        "<figure id=B{0}><figcaption>Bytes {1} to {2}: {3}</figcaption>\n",
        index, buffer.offset, buffer.offset + buffer.bytes,
        escape(buffer.describe()));
    if (const std::optional<IndexMap> &map = buffer.map)
      drawBanks(buffer, *map, numBanks, os);
    os << "</figure>\n";
  }
  os << "</div>\n</details>\n";
}

static void printLayouts(ArrayRef<LinearLayout> layouts, raw_ostream &os) {
  os << "<details><summary>Layouts</summary>\n<p class=legend>Each element "
        "shows the first lane that holds it, in the colour of its wave.\n"
        "<div class=figures>\n";
  for (auto [index, layout] : enumerate(layouts)) {
    os << formatv("<figure id=L{0}><figcaption><b>L{0}</b> <code>{1}</code>"
                  "</figcaption>\n",
                  index, describeLayout(layout));
    drawLayout(layout, os);
    os << "</figure>\n";
  }
  os << "</div>\n</details>\n";
}

void Explanation::printHtml(raw_ostream &os) const {
  std::string title = escape(kernel) + " on " + escape(target->chip);
  os << "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
        "<meta name=viewport content=\"width=device-width\">\n<title>"
     << title << "</title>\n<style>" << kStyle << "</style>\n<h1>" << title
     << "</h1>\n";
  printSpeed(*this, os);
  for (const Section &section : sections)
    if (!section.isFolded && !isEmpty(section))
      printNotes(section, os << "<h2>" << escape(section.title) << "</h2>\n");
  printLds(*this, os);

  if (!buffers.empty() || !layouts.empty())
    os << "<h2>For compiler engineers</h2>\n";
  for (const Section &section : sections)
    if (section.isFolded && !isEmpty(section)) {
      os << "<details><summary>" << escape(section.title) << "</summary>\n";
      printNotes(section, os);
      os << "</details>\n";
    }
  if (!buffers.empty())
    printBanks(*this, os);
  if (!layouts.empty())
    printLayouts(layouts, os);
  os << "</html>\n";
}
