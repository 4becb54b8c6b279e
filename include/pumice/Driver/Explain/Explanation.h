// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How fast a kernel is and why, gathered from the simulator, the remarks of the
// passes, the LDS planner and the code object.

#ifndef PUMICE_DRIVER_EXPLAIN_EXPLANATION_H
#define PUMICE_DRIVER_EXPLAIN_EXPLANATION_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/LinearLayout.h"
#include "pumice/Driver/ModuleInput.h"
#include "pumice/Target/Target.h"

namespace pumice {

/// A kernel's rate beside the most that the card allows: its peak, or what main
/// memory can feed. Rates are in operations and bytes a second.
struct Roofline {
  double operations, bytes, seconds;
  /// The first is infinite for a kernel that uses no matrix unit.
  double peakRate, peakBandwidth;

  double getIntensity() const { return operations / bytes; }
  double getRate() const { return operations / seconds; }
  double getRoof(double intensity) const {
    return std::min(peakRate, intensity * peakBandwidth);
  }
  double getShare() const { return getRate() / getRoof(getIntensity()); }

  void printText(llvm::raw_ostream &os) const;
  void printSvg(llvm::raw_ostream &os) const;
};

struct Explanation {
  /// An argument or an op of the user's module. Any part may be unknown.
  struct Place {
    unsigned line = 0;
    /// As "%bias", "argument 2" or "migraphx.dot".
    std::string name;
    /// How the module declares it.
    std::string source;

    bool operator==(const Place &) const = default;
    /// The name and the line.
    std::string describe() const;
    /// The same, less what `source` would repeat.
    std::string introduce() const;
  };

  struct Note {
    Place place;
    std::string text;
    /// Pairs of a role, such as "from", and an index into `layouts`.
    llvm::SmallVector<std::pair<std::string, unsigned>, 2> layouts = {};
    /// It belongs to the last note that is no detail.
    bool isDetail = false;
  };

  struct Section {
    std::string title;
    /// How to read its notes.
    std::string legend;
    std::vector<Note> notes = {};
    /// Lines before the notes, whose indentation matters.
    std::string listing = {};
    /// Its notes are for those who work on the compiler.
    bool isFolded = false;

    void add(const llvm::Twine &text) { notes.push_back({{}, text.str()}); }
  };

  struct LdsBuffer {
    Place place;
    std::string text;
    int64_t offset, bytes;
    /// The part of the kernel in which it is live, from 0 to 1.
    double begin, end;
    unsigned elementBits;
    Bases swizzle;
    /// How it is first read.
    std::optional<IndexMap> map;

    std::string describe() const;
  };

  std::string kernel;
  const Target *target;
  /// The time, the share of the roofline and the bound, in a sentence each.
  std::vector<std::string> summary;
  std::optional<Roofline> roofline;
  /// Parts of the card, and the share of the time for which each is busy.
  std::vector<std::pair<llvm::StringRef, double>> usage;
  std::vector<std::string> advice;
  std::vector<Section> sections;
  std::vector<LdsBuffer> buffers;
  int64_t ldsBytes = 0;
  std::vector<LinearLayout> layouts;

  void printText(llvm::raw_ostream &os, bool withLayouts = false) const;
  /// One page that needs no other file, and no script.
  void printHtml(llvm::raw_ostream &os) const;
};

/// Compiles the module and explains the result. It fails as `compileKernel`
/// does, and replaces the remark engine of the module's context.
llvm::Expected<Explanation> explainKernel(const ModuleInput &input);

/// The shape and the bases, as in the text of a tile type.
std::string describeLayout(const LinearLayout &layout);

/// In three digits and with a prefix, as "1.25 MB".
std::string describeAmount(double amount, llvm::StringRef unit);

} // namespace pumice

#endif // PUMICE_DRIVER_EXPLAIN_EXPLANATION_H
