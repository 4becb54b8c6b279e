// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Two elements share an address if the steps from one to the other, along each
// axis, cancel: sum(step[d] * stride[d]) == 0 with |step[d]| < length[d].
//
// The search takes the axes from the longest stride down, and tries only steps
// that the remaining axes can make up for. Where the axes nest, as in any slice
// of a packed tensor, that is no step at all. Axes may also interleave and yet
// stay apart, as in <3x2, 2x3>. That is a knapsack problem, so it has a budget.

#include "pumice/Support/Overlap.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static constexpr int64_t kMaxTrials = 1 << 22;

namespace {
struct Search {
  /// Whether steps along `axes` can bring `offset` back to 0. Unless an earlier
  /// axis `hasMoved`, one of these must.
  bool cancel(ArrayRef<int64_t> axes, int64_t offset, int64_t reach,
              bool hasMoved);

  ArrayRef<int64_t> shape, strides;
  SmallVector<int64_t> steps;
  int64_t trials = 0;
};
} // namespace

bool Search::cancel(ArrayRef<int64_t> axes, int64_t offset, int64_t reach,
                    bool hasMoved) {
  if (axes.empty())
    return hasMoved;
  int64_t axis = axes.front(), stride = strides[axis];
  int64_t most = shape[axis] - 1;
  reach -= most * stride;
  // Opposite steps join the same two elements, so the first one is forward.
  int64_t first = hasMoved ? -most : 0, last = most;
  if (stride != 0) {
    first = std::max(first, divideCeilSigned(-reach - offset, stride));
    last = std::min(last, divideFloorSigned(reach - offset, stride));
  }
  for (int64_t step = first; step <= last && ++trials <= kMaxTrials; ++step) {
    steps[axis] = step;
    if (cancel(axes.drop_front(), offset + step * stride, reach,
               hasMoved || step != 0))
      return true;
  }
  return false;
}

Error pumice::checkNoOverlap(StringRef name, ArrayRef<int64_t> shape,
                             ArrayRef<int64_t> strides) {
  auto axes = to_vector(seq<int64_t>(std::ssize(shape)));
  stable_sort(axes,
              [&](int64_t a, int64_t b) { return strides[a] > strides[b]; });
  int64_t reach = 0;
  for (auto [length, stride] : zip_equal(shape, strides))
    reach += (length - 1) * stride;
  Search search{shape, strides, SmallVector<int64_t>(shape.size())};
  if (search.cancel(axes, 0, reach, /*hasMoved=*/false)) {
    auto getEnd = [&](int64_t sign) {
      auto index = map_to_vector(search.steps, [&](int64_t step) {
        return std::max<int64_t>(sign * step, 0);
      });
      return formatv("[{0}]", iterator_range(index)).str();
    };
    return unsupported("elements of " + name + " share addresses, such as " +
                       getEnd(-1) + " and " + getEnd(1) +
                       "; give it strides that keep them apart");
  }
  if (search.trials > kMaxTrials)
    return unsupported("the axes of " + name +
                       " interleave too much to tell whether elements share "
                       "addresses; give each axis a stride that spans all "
                       "shorter ones");
  return Error::success();
}
