// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Runner/Buffers.h"
#include "pumice/Runtime/Runner/Runner.h"
#include "pumice/Runtime/Runner/Verify.h"

#include "mlir/AsmParser/AsmParser.h"
#include "gtest/gtest.h"

using namespace pumice;
using reference::Interval;
using Bytes = std::vector<uint8_t>;

namespace {
struct Buffers : testing::Test {
  Buffers() {
    context.loadDialect<migraphx::MIGraphXDialect, mlir::func::FuncDialect>();
  }

  migraphx::MIXRShapedType getType(const std::string &text) {
    return llvm::cast<migraphx::MIXRShapedType>(
        mlir::parseType("!migraphx.shaped" + text, &context));
  }

  NpyArray makeArray(const std::string &type, llvm::ArrayRef<double> values) {
    NpyArray array =
        NpyArray::zeros(DataType::Float64, getType(type).getShape());
    for (size_t i = 0; i < values.size(); ++i)
      array.set(i, values[i]);
    return array;
  }

  /// Also checks that the bytes unpack to what was packed.
  Bytes pack(const std::string &text, llvm::ArrayRef<double> values) {
    migraphx::MIXRShapedType type = getType(text);
    NpyArray array = cantFail(convertArray(type, makeArray(text, values)));
    Bytes memory(type.getSpanInBytes());
    poisonBuffer(type, memory);
    packArray(type, array, memory);
    EXPECT_EQ(unpackArray(type, memory).bytes, array.bytes);
    EXPECT_EQ(findDamagedGap(type, memory), std::nullopt);
    return memory;
  }

  std::string refuse(const std::string &type, const NpyArray &array) {
    return toString(convertArray(getType(type), array).takeError());
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};
} // namespace

TEST_F(Buffers, FollowStrides) {
  EXPECT_EQ(pack("<2x2xsi8, 1x2>", {1, 2, 3, -4}), Bytes({1, 3, 2, 0xfc}));
  EXPECT_EQ(pack("<2x2xui8, 0x1>", {1, 2, 1, 2}), Bytes({1, 2}));
  EXPECT_EQ(pack("<2x2xui8, 3x1>", {1, 2, 3, 4}), Bytes({1, 2, 0xa5, 3, 4}));
  EXPECT_EQ(pack("<f16>", {1}), Bytes({0, 0x3c}));
}

TEST_F(Buffers, EncodeNarrowTypes) {
  EXPECT_EQ(pack("<1xbf16, 1>", {1.001}), Bytes({0x80, 0x3f}));
  EXPECT_EQ(pack("<2xf8E4M3FN, 2>", {1, 448}), Bytes({0x38, 0xff, 0x7e}));
  EXPECT_EQ(pack("<2xf8E4M3FNUZ, 2>", {1, 240}), Bytes({0x40, 0x80, 0x7f}));
  EXPECT_EQ(pack("<1xf8E8M0FNU, 1>", {0.5}), Bytes({126}));
  EXPECT_EQ(pack("<3xf4E2M1FN, 1>", {0.5, -6, 1}), Bytes({0xf1, 0xf2}));
  EXPECT_EQ(pack("<2xsi4, 1>", {-8, 7}), Bytes({0x78}));
}

TEST_F(Buffers, ShowADamagedGap) {
  Bytes memory = pack("<2xui4, 2>", {1, 2});
  memory[0] &= 15;
  EXPECT_EQ(findDamagedGap(getType("<2xui4, 2>"), memory), 1);
}

TEST_F(Buffers, RefuseArraysThatDoNotFit) {
  NpyArray array = makeArray("<2xf64, 1>", {1.5, 70000});
  EXPECT_EQ(refuse("<2xf16, 1>", array),
            "element [1] is 70000, which f16 cannot hold");
  EXPECT_EQ(refuse("<2xsi32, 1>", array),
            "element [0] is 1.5, which si32 cannot hold");
  EXPECT_EQ(refuse("<1x2xf32, 2x1>", array),
            "the array has shape (2,), but the argument's logical shape is "
            "(1, 2)");
  EXPECT_EQ(refuse("<2xf32, 0>", array),
            "elements [0] and [1] differ, but the argument's strides give them "
            "one place in memory; make them equal");
}

TEST_F(Buffers, AreComparedWithTheirBounds) {
  const std::string type = "<2x2xf64, 2x1>";
  mlir::OwningOpRef<mlir::func::FuncOp> function = mlir::func::FuncOp::create(
      mlir::UnknownLoc::get(&context), "f",
      mlir::FunctionType::get(&context, {}, getType(type)));
  reference::Bounds bounds = {
      {0, 1}, {0, 1}, Interval::point(3), Interval::anything()};
  Verdict verdict = compareResults(
      *function, makeArray(type, {1, 1.5, std::nan(""), 9}), bounds);
  EXPECT_EQ(verdict.wrong, 2);
  EXPECT_EQ(verdict.unbounded, 1);
  EXPECT_EQ(verdict.details, "\nresult 0: 2 of 4 elements are wrong"
                             "\n  [0, 1] is 1.5, but must be in [0, 1]"
                             "\n  [1, 0] is NaN, but must be 3");
}

TEST(Runner, AdmitsSplitSumsOnlyIfResultsAreAddedTo) {
  LaunchFile launch;
  launch.perfConfig = "gemm:mPerBlock=32,splitKFactor=4,numStages=2";
  launch.args.resize(3);
  EXPECT_EQ(getEvaluateOptions(launch).splitK, 1);
  launch.args[2].zeroPrefill = true;
  EXPECT_EQ(getEvaluateOptions(launch).splitK, 4);
}
