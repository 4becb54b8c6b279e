// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A convolution as a line describes it. rocMLIR took its flags from
// MIOpenDriver, so one reader serves both.

#ifndef PUMICE_LIB_DRIVER_GENERATOR_CONVOLUTIONFLAGS_H
#define PUMICE_LIB_DRIVER_GENERATOR_CONVOLUTIONFLAGS_H

#include "ProblemLine.h"

#include <string>

namespace pumice::gen {

/// An image or the filter.
struct ConvTensor {
  StringRef name, type;
  /// [N, C, spatial...]. A filter's N are the filters, and its C one group's.
  Lengths lengths;
  /// N, C, G and a digit for each spatial axis, from the outermost.
  std::string layout;
  /// The axis that the groups divide.
  int64_t groupedAxis = 1;
};

/// Which of the three tensors is computed from the others.
enum class Direction : uint8_t { Forward, BackwardData, BackwardWeights };

/// MIOpen's transposed convolution is held as the convolution that it undoes.
struct ConvolutionFlags {
  /// Leaves any failure in `line`. Before a gemm, the convolution is forward
  /// and its output has no layout.
  static ConvolutionFlags read(StringRef word, ProblemLine &line,
                               bool feedsGemm);

  /// How much of the input one output element sees along a spatial axis.
  int64_t getWindow(size_t axis) const {
    return (filter.lengths[axis + 2] - 1) * dilations[axis] + 1;
  }

  ConvTensor input, filter, output;
  /// The padding is the same at both ends.
  Lengths padding, strides, dilations;
  int64_t groups = 1;
  Direction direction = Direction::Forward;
  bool hasBias = false;
};

} // namespace pumice::gen

#endif // PUMICE_LIB_DRIVER_GENERATOR_CONVOLUTIONFLAGS_H
