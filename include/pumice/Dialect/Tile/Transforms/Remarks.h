// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the layout passes report through MLIR's remark engine. A remark is a
// sentence, followed by the layouts that it speaks of as attributes.

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_REMARKS_H
#define PUMICE_DIALECT_TILE_TRANSFORMS_REMARKS_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// The categories of remarks.
inline constexpr StringLiteral kNarrowingRemarks = "narrowing";
inline constexpr StringLiteral kConflictRemarks = "layout-conflicts";
inline constexpr StringLiteral kConversionRemarks = "layout-conversions";

/// The name of the remarks that follow that of a conflict.
inline constexpr StringLiteral kCandidateRemark = "Candidate";

/// Whether anyone listens to remarks about `op`. Ask before composing one.
bool hasListener(Operation *op);

struct NamedLayout {
  StringRef name;
  const LinearLayout &layout;
};

void report(Location loc, StringRef category, StringRef name,
            const Twine &sentence, ArrayRef<NamedLayout> layouts = {});

/// A tile's extents above 1 and its element type, as in "128x64xf16".
std::string describeTile(Value tile);

/// As in "1 wave" or "4 waves".
std::string countOf(int64_t count, StringRef noun);

} // namespace pumice::tile

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_REMARKS_H
