// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Why a kernel looks as it does, gathered from the remarks of the passes, the
// LDS planner and the code object.

#ifndef PUMICE_DRIVER_EXPLAIN_EXPLANATION_H
#define PUMICE_DRIVER_EXPLAIN_EXPLANATION_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/LinearLayout.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Target/Target.h"

namespace pumice {

struct Explanation {
  struct Note {
    /// The line and column in the module, if known.
    std::string place, text;
    /// Pairs of a role, such as "from", and an index into `layouts`.
    llvm::SmallVector<std::pair<std::string, unsigned>, 2> layouts;
    /// It belongs to the last note that is no detail.
    bool isDetail = false;
  };

  struct Section {
    std::string title;
    std::vector<Note> notes;
    /// Its notes are lines whose indentation matters.
    bool isPreformatted = false;
  };

  struct LdsBuffer {
    std::string place, text;
    int64_t offset, bytes;
    /// The part of the kernel in which it is live, from 0 to 1.
    double begin, end;
    unsigned elementBits;
    Bases swizzle;
    /// How it is first read.
    std::optional<IndexMap> map;
  };

  std::string kernel;
  const Target *target;
  std::vector<Section> sections;
  std::vector<LdsBuffer> buffers;
  int64_t ldsBytes = 0;
  std::vector<LinearLayout> layouts;

  void printText(llvm::raw_ostream &os) const;
  /// One page that needs no other file, and no script.
  void printHtml(llvm::raw_ostream &os) const;
};

/// Compiles `module` and explains the result. It fails as `compileKernel` does,
/// and replaces the remark engine of the module's context.
llvm::Expected<Explanation> explainKernel(mlir::ModuleOp module,
                                          const CompileOptions &options);

/// The shape and the bases, as in the text of a tile type.
std::string describeLayout(const LinearLayout &layout);

} // namespace pumice

#endif // PUMICE_DRIVER_EXPLAIN_EXPLANATION_H
