// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Runner/Verify.h"

#include "pumice/Runtime/Runner/Buffers.h"
#include "pumice/Verify/Reference/Format.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace pumice;
using reference::Interval;

static void printAllowed(raw_ostream &os, const Interval &allowed) {
  if (allowed.lo == allowed.hi)
    os << llvm::format("%.10g", allowed.lo);
  else if (allowed.hasNumbers())
    os << llvm::format("in [%.10g, %.10g]", allowed.lo, allowed.hi);
  if (allowed.mayBeNaN)
    os << (allowed.hasNumbers() ? " or NaN" : "NaN");
}

Verdict pumice::compareResults(func::FuncOp function,
                               ArrayRef<NpyArray> results,
                               ArrayRef<reference::Bounds> bounds) {
  constexpr int64_t kShown = 8;
  Verdict verdict;
  llvm::raw_string_ostream details(verdict.details);
  for (auto [number, result, intervals] : llvm::enumerate(results, bounds)) {
    auto type =
        cast<migraphx::MIXRShapedType>(function.getResultTypes()[number]);
    auto format = reference::Format::get(type.getElementType());
    std::string places;
    llvm::raw_string_ostream os(places);
    int64_t wrong = 0;
    for (int64_t i = 0; i < std::ssize(intervals); ++i) {
      const Interval &allowed = intervals[i];
      verdict.unbounded +=
          allowed.lo <= format.lowest && allowed.hi >= format.highest;
      double value = result.get(i);
      if (allowed.contains(value) || ++wrong > kShown)
        continue;
      os << "\n  " << formatIndex(result.shape, i) << " is ";
      printAllowed(os, Interval::point(value));
      os << ", but must be ";
      printAllowed(os, allowed);
    }
    verdict.elements += std::ssize(intervals);
    verdict.wrong += wrong;
    if (wrong != 0)
      details << "\nresult " << number << ": " << wrong << " of "
              << intervals.size() << " elements are wrong" << places;
  }
  return verdict;
}
