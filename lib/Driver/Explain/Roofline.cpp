// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Draws a roofline, in characters or in SVG. Both scales are logarithmic.

#include "pumice/Driver/Explain/Explanation.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace pumice;

std::string pumice::describeAmount(double amount, StringRef unit) {
  constexpr StringLiteral kPrefixes[] = {"n", "micro", "m", "", "k",
                                         "M", "G",     "T", "P"};
  int step = amount > 0 ? int(std::floor(std::log10(amount / 0.9995) / 3)) : 0;
  step = std::clamp(step, -3, 5);
  std::string text;
  raw_string_ostream(text) << format("%.3g ", amount / std::pow(1000, step));
  if (step == -2)
    return text + "microseconds";
  return text + kPrefixes[step + 3].str() + unit.str();
}

namespace {
/// From one power of ten to another.
struct Scale {
  int first, last;

  Scale(double low, double high)
      : first(int(std::floor(std::log10(low)))),
        last(std::max(int(std::ceil(std::log10(high))), first + 1)) {}

  /// From 0 to 1.
  double place(double value) const {
    return (std::log10(value) - first) / (last - first);
  }
  double at(double place) const {
    return std::pow(10, first + place * (last - first));
  }
};

/// Shows the kernel and the roof's corner, with room around them.
struct Plot {
  double corner;
  Scale intensity, rate;
  StringRef unit;

  explicit Plot(const Roofline &roofline)
      : corner(std::isfinite(roofline.peakRate)
                   ? roofline.peakRate / roofline.peakBandwidth
                   : roofline.getIntensity()),
        intensity(std::min(corner, roofline.getIntensity()) / 3,
                  std::max(corner, roofline.getIntensity()) * 3),
        rate(std::min(roofline.getRate() / 1.5,
                      roofline.getRoof(intensity.at(0))),
             std::max(roofline.getRate(), roofline.getRoof(intensity.at(1)))),
        unit(std::isfinite(roofline.peakRate) ? "FLOPS" : "OPS") {}
};
} // namespace

void Roofline::printText(raw_ostream &os) const {
  constexpr int kRows = 10, kColumns = 56, kMargin = 13;
  Plot plot(*this);
  double top = std::max(getRate(), getRoof(plot.intensity.at(1)));
  auto getRow = [&](double rate) {
    double height = plot.rate.place(rate) / plot.rate.place(top);
    return std::lround((1 - height) * (kRows - 1));
  };
  std::vector<std::string> rows(kRows, std::string(kColumns, ' '));
  for (int column = 0; column < kColumns; ++column) {
    double roof = getRoof(plot.intensity.at(column / (kColumns - 1.0)));
    rows[getRow(roof)][column] = roof < peakRate ? '.' : '=';
  }
  long row = getRow(getRate());
  rows[row]
      [std::lround(plot.intensity.place(getIntensity()) * (kColumns - 1))] =
          '*';
  for (auto [index, text] : enumerate(rows)) {
    std::string label = long(index) == row
                            ? describeAmount(getRate(), plot.unit)
                        : index == 0 ? describeAmount(top, plot.unit)
                                     : "";
    os << right_justify(label, kMargin) << " |" << StringRef(text).rtrim()
       << '\n';
  }
  os.indent(kMargin) << " +" << std::string(kColumns, '-') << '\n';
  os.indent(kMargin + 2) << format("%-8g", plot.intensity.at(0))
                         << center_justify("operations for each byte",
                                           kColumns - 16)
                         << format("%8g\n", plot.intensity.at(1));
  os.indent(kMargin + 2) << "* this kernel    ... main memory's limit"
                         << (std::isfinite(peakRate) ? "    === the peak" : "")
                         << '\n';
}

void Roofline::printSvg(raw_ostream &os) const {
  constexpr double kLeft = 90, kRight = 560, kTop = 24, kBottom = 250;
  Plot plot(*this);
  auto x = [&](double intensity) {
    return kLeft + (kRight - kLeft) * plot.intensity.place(intensity);
  };
  auto y = [&](double rate) {
    return kBottom - (kBottom - kTop) * plot.rate.place(rate);
  };
  auto line = [&](StringRef kind, double x1, double y1, double x2, double y2) {
    os << formatv("<path class={0} d=\"M{1} {2}L{3} {4}\"/>\n", kind, x1, y1,
                  x2, y2);
  };
  auto label = [&](double left, double top, StringRef anchor, const Twine &text,
                   StringRef kind = "tick") {
    os << formatv("<text class={0} x={1} y={2} text-anchor={3}>{4}</text>\n",
                  kind, left, top, anchor, text.str());
  };

  os << "<svg viewBox=\"0 0 580 295\" role=img aria-label=Roofline>\n";
  for (int power = plot.intensity.first; power <= plot.intensity.last;
       ++power) {
    double value = std::pow(10, power);
    line("grid", x(value), kTop, x(value), kBottom);
    label(x(value), kBottom + 17, "middle",
          formatv("{0}", format("%g", value)).str());
  }
  for (int power = plot.rate.first; power <= plot.rate.last; ++power) {
    double value = std::pow(10, power);
    line("grid", kLeft, y(value), kRight, y(value));
    label(kLeft - 8, y(value) + 4, "end", describeAmount(value, plot.unit));
  }
  label((kLeft + kRight) / 2, kBottom + 38, "middle",
        "operations for each byte");

  double start = y(getRoof(plot.intensity.at(0)));
  double bend = y(getRoof(plot.corner)), end = y(getRoof(plot.intensity.at(1)));
  line("roof", kLeft, start, x(plot.corner), bend);
  line("roof", x(plot.corner), bend, kRight, end);
  label((kLeft + x(plot.corner)) / 2, (start + bend) / 2 - 10, "end",
        describeAmount(peakBandwidth, "B/s"), "limit");
  if (std::isfinite(peakRate))
    label(kRight, end - 8, "end", describeAmount(peakRate, plot.unit), "limit");

  double left = x(getIntensity()), top = y(getRate());
  bool isRight = left > kRight - 150;
  line("gap", left, top, left, y(getRoof(getIntensity())));
  os << formatv("<circle cx={0} cy={1} r=6 />\n", left, top);
  label(left + (isRight ? -9 : 9), top + 17, isRight ? "end" : "start",
        "this kernel: " + describeAmount(getRate(), plot.unit), "kernel");
  os << "</svg>\n";
}
