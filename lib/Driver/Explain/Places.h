// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From the locations that lowered ops still carry, back to the user's words.

#ifndef PUMICE_LIB_DRIVER_EXPLAIN_PLACES_H
#define PUMICE_LIB_DRIVER_EXPLAIN_PLACES_H

#include "pumice/Driver/Explain/Explanation.h"

namespace pumice {

class Places {
public:
  using Place = Explanation::Place;

  /// `function` is the kernel as it was parsed from `sources`.
  Places(FunctionOpInterface function, const llvm::SourceMgr &sources);

  Place get(Location loc) const;
  /// A kernel's buffers are the function's arguments, and then its results.
  Place getBuffer(unsigned index) const;
  /// The first op on that line.
  Place getLine(unsigned line) const { return byLine.lookup(line); }

private:
  DenseMap<Attribute, Place> byLocation;
  DenseMap<unsigned, Place> byLine;
  std::vector<Place> buffers;
};

} // namespace pumice

#endif // PUMICE_LIB_DRIVER_EXPLAIN_PLACES_H
