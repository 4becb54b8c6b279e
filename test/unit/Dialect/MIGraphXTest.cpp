// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace pumice::migraphx;
using Integers = SmallVector<int64_t>;

namespace {
/// Builds ops by name, as MIGraphX does through the C API.
struct MIGraphX : testing::Test {
  MIGraphX() { context.loadDialect<MIGraphXDialect>(); }

  MIXRShapedType getType(const Integers &shape, const Integers &strides) {
    return MIXRShapedType::get(shape, strides, builder.getF32Type());
  }

  Operation *create(StringRef name, ArrayRef<Integers> operands,
                    const Integers &result,
                    ArrayRef<NamedAttribute> attributes) {
    OperationState state(builder.getUnknownLoc(), name);
    for (const Integers &shape : operands)
      state.addOperands(block.addArgument(
          getType(shape, Integers(shape.size())), state.location));
    state.addTypes(getType(result, Integers(result.size())));
    state.addAttributes(attributes);
    block.push_back(Operation::create(state));
    return &block.back();
  }

  NamedAttribute list(StringRef name, const Integers &values) {
    return {name, builder.getI64ArrayAttr(values)};
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Builder builder{&context};
  Block block;
};
} // namespace

TEST_F(MIGraphX, DescribesLayouts) {
  EXPECT_TRUE(getType({2, 1, 3}, {3, 99, 1}).isStandard());
  EXPECT_FALSE(getType({2, 3}, {1, 2}).isStandard());
  EXPECT_TRUE(getType({2, 3}, {1, 2}).isPacked());
  EXPECT_FALSE(getType({2, 3}, {0, 1}).isPacked());
  EXPECT_FALSE(getType({2, 3}, {4, 1}).isPacked());
  EXPECT_EQ(getType({2, 3}, {4, 1}).getSpanInBytes(), 28);
  EXPECT_EQ(MIXRShapedType::get({3}, {1}, builder.getI4Type()).getSpanInBytes(),
            2);
}

TEST_F(MIGraphX, NormalisesAttributes) {
  auto slice = cast<SliceOp>(
      create("migraphx.slice", {{4, 9}}, {4, 3},
             {list("axes", {-1}), list("starts", {-3}), list("ends", {100})}));
  ASSERT_TRUE(succeeded(verify(slice)));
  EXPECT_EQ(slice.getOffsets(), Integers({0, 6}));

  auto sum = cast<ReduceSumOp>(create("migraphx.reduce_sum", {{2, 3, 4}},
                                      {1, 3, 1}, {list("axes", {-1, 0})}));
  ASSERT_TRUE(succeeded(verify(sum)));
  EXPECT_EQ(sum.getReducedAxes(), Integers({0, 2}));
}

TEST_F(MIGraphX, ReadsPaddingAsLowsThenHighs) {
  auto conv = cast<ConvolutionOp>(create(
      "migraphx.convolution", {{1, 1, 4, 4}, {1, 1, 1, 1}}, {1, 1, 8, 10},
      {list("padding", {1, 2, 3, 4}),
       list("stride", {1, 1}),
       list("dilation", {1, 1}),
       {"group", builder.getI64IntegerAttr(1)}}));
  ASSERT_TRUE(succeeded(verify(conv)));
  EXPECT_EQ(conv.getGeometry().padLow, Integers({1, 2}));
  EXPECT_EQ(conv.getGeometry().padHigh, Integers({3, 4}));
}

TEST_F(MIGraphX, DiagnosesABadTypeThatWasNeverParsed) {
  std::string message;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  EXPECT_TRUE(failed(verify(create("migraphx.relu", {{2, 0}}, {2, 0}, {}))));
  EXPECT_EQ(message, "'migraphx.relu' op type has length 0; every length must "
                     "be at least 1");
}
