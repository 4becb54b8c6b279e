// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernels on tensors that are too big for `pumice run`. Inputs repeat a pattern
// of prime length, so an address that wraps at a power of two reads other
// values. Results lie in memory that costs nothing until it is written.

#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

#include <numeric>
#include <random>
#include <set>

using namespace pumice;

static constexpr int64_t kGiB = int64_t(1) << 30;
static constexpr int64_t kPeriod = 65521;

/// The element at `offset` of every input. Sums of products of these are exact
/// in f32, and seldom zero.
static int64_t getInput(int64_t offset) {
  static const std::vector<int8_t> pattern = [] {
    std::vector<int8_t> values(kPeriod);
    std::minstd_rand random; // NOLINT: the same values in every run
    for (int8_t &value : values)
      value = static_cast<int8_t>(static_cast<int>(random() % 31) - 15);
    return values;
  }();
  return pattern[offset % kPeriod];
}

static int64_t dotInputs(int64_t depth, int64_t a, int64_t aStride, int64_t b,
                         int64_t bStride) {
  int64_t sum = 0;
  for (int64_t k = 0; k < depth; ++k)
    sum += getInput(a + k * aStride) * getInput(b + k * bStride);
  return sum;
}

/// A function that applies `op` to its two arguments.
static std::string makeModule(StringRef op, StringRef a, StringRef b,
                              StringRef result, StringRef attributes = "") {
  return llvm::formatv(
      R"(func.func @large(%a: !migraphx.shaped<{1}>, %b: !migraphx.shaped<{2}>)
             -> !migraphx.shaped<{3}> attributes {{rock.kernel = "mixr"} {{
           %0 = migraphx.{0} %a, %b {4} : <{1}>, <{2}> -> <{3}>
           return %0 : !migraphx.shaped<{3}>
         })",
      op, a, b, result, attributes);
}

namespace {
/// The result as rows of adjacent 16-bit elements.
struct Matrix {
  int64_t rows, columns, rowStride;
  std::function<int64_t(int64_t row, int64_t column)> getExpected;
};

class LargeTensors : public testing::TestWithParam<const char *> {
protected:
  void compile(StringRef text, StringRef config = "");
  /// Runs `workgroups`, or all if it is empty.
  void run(std::vector<uint64_t> workgroups = {});
  /// The rows that hold anything, of tiles that are `height` or more high.
  std::set<int64_t> findWrittenRows(const Matrix &matrix, int64_t height) const;
  /// Checks that `rows` hold all that was written, in the right places.
  void check(const Matrix &matrix, const std::set<int64_t> &rows,
             int64_t columnStep = 1) const;
  void runAndCheckAll(const Matrix &matrix);

  uint64_t getNumWorkgroups() const { return kernel.launch.grid[0]; }

  /// The first, one in the middle, and the last of each of up to 8 chiplets.
  std::vector<uint64_t> getSomeWorkgroups() const {
    std::vector<uint64_t> workgroups = {0, getNumWorkgroups() / 2};
    for (uint64_t back = 1; back <= 8; ++back)
      workgroups.push_back(getNumWorkgroups() - back);
    return workgroups;
  }

private:
  const uint16_t *getRow(const Matrix &matrix, int64_t row) const {
    return reinterpret_cast<const uint16_t *>(result.getBytes().data()) +
           row * matrix.rowStride;
  }

  CompiledKernel kernel;
  DataType type = DataType::Float16;
  std::vector<uint8_t> input;
  sim::LazyMemory result;
  sim::Launch launch;
  uint64_t elementsWritten = 0;
};
} // namespace

void LargeTensors::compile(StringRef text, StringRef config) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto module = mlir::parseSourceString<ModuleOp>(text, &context);
  ASSERT_TRUE(module);
  ASSERT_FALSE(llvm::errorToBool(
      compileKernel(*module, {{}, GetParam(), config.str()}).moveInto(kernel)));

  const LaunchArgument &output = kernel.launch.args.back();
  type = output.dtype.value_or(type);
  elementsWritten = 0;
  input.resize(2 * kPeriod);
  for (int64_t i = 0; i < kPeriod; ++i)
    storeElement(type, static_cast<double>(getInput(i)), &input[2 * i]);
  ASSERT_FALSE(llvm::errorToBool(
      sim::LazyMemory::allocate(output.getBufferBytes().value_or(0))
          .moveInto(result)));

  launch = describeLaunch(kernel.launch,
                          llvm::arrayRefFromStringRef(kernel.codeObject));
  for (auto [buffer, argument] : zip(launch.buffers, kernel.launch.args)) {
    bool isInput = buffer.role == sim::Buffer::Role::Input;
    buffer.bytes = isInput ? MutableArrayRef(input) : result.getBytes();
    if (isInput)
      buffer.syntheticSize = argument.getBufferBytes();
  }
}

void LargeTensors::run(std::vector<uint64_t> workgroups) {
  sim::Options options;
  options.workgroups = std::move(workgroups);
  llvm::Expected<sim::Stats> stats = sim::simulate(launch, options);
  ASSERT_TRUE(static_cast<bool>(stats)) << toString(stats.takeError());
  elementsWritten += stats->counters.globalBytesWritten / 2;
}

std::set<int64_t> LargeTensors::findWrittenRows(const Matrix &matrix,
                                                int64_t height) const {
  std::set<int64_t> rows;
  auto isWritten = [&](int64_t row) {
    const uint16_t *first = getRow(matrix, row);
    return std::accumulate(first, first + matrix.columns, 0, std::bit_or<>()) !=
           0;
  };
  for (int64_t top = 0; top < matrix.rows; top += height)
    if (isWritten(top))
      for (int64_t row = top; row < std::min(top + height, matrix.rows); ++row)
        rows.insert(row);
  return rows;
}

void LargeTensors::check(const Matrix &matrix, const std::set<int64_t> &rows,
                         int64_t columnStep) const {
  uint64_t found = 0;
  for (int64_t row : rows)
    for (int64_t column = 0; column < matrix.columns; ++column) {
      uint16_t got = getRow(matrix, row)[column], expected = 0;
      found += got != 0;
      if (got == 0 || (row + column) % columnStep != 0)
        continue;
      storeElement(type, static_cast<double>(matrix.getExpected(row, column)),
                   reinterpret_cast<uint8_t *>(&expected));
      ASSERT_EQ(got, expected) << "at row " << row << ", column " << column;
    }
  // A result of zero looks unwritten. About 1 in 1000 is.
  EXPECT_GT(found, elementsWritten * 99 / 100);
  EXPECT_LE(found, elementsWritten);
}

void LargeTensors::runAndCheckAll(const Matrix &matrix) {
  ASSERT_NO_FATAL_FAILURE(run());
  EXPECT_EQ(elementsWritten, uint64_t(matrix.rows * matrix.columns));
  check(matrix, findWrittenRows(matrix, 1));
}

TEST_P(LargeTensors, ResultPastTwoAndFourGiB) {
  auto file = llvm::MemoryBuffer::getFile(
      PUMICE_CORPUS "/models/llama_prefill_logits_over_4gib.mlir");
  ASSERT_TRUE(file);
  ASSERT_NO_FATAL_FAILURE(compile((*file)->getBuffer()));
  Matrix logits{20480, 128256, 128256, [](int64_t row, int64_t column) {
                  return dotInputs(4096, row * 4096, 1, column * 4096, 1);
                }};

  // Which tile a workgroup owns is the compiler's choice, so try several.
  std::set<int64_t> rows;
  auto hasRowPast = [&](int64_t from, int64_t to) {
    return llvm::any_of(rows, [&](int64_t row) {
      int64_t address = 2 * row * logits.rowStride;
      return address >= from * kGiB && address < to * kGiB;
    });
  };
  uint64_t count = getNumWorkgroups();
  for (uint64_t i = 0; !hasRowPast(2, 4) || !hasRowPast(4, 5); ++i) {
    ASSERT_LT(i, 16u) << "no workgroup writes past both marks";
    ASSERT_NO_FATAL_FAILURE(
        run({count - 1 - i * (count / 32 * 8 + 3) % count}));
    rows = findWrittenRows(logits, 32);
  }
  check(logits, rows, /*columnStep=*/7);
}

TEST_P(LargeTensors, InputOverEightGiB) {
  ASSERT_NO_FATAL_FAILURE(
      compile(makeModule("dot", "5000000x1024xf16, 1024x1", "1024x16xf16, 16x1",
                         "5000000x16xf16, 16x1")));
  Matrix product{5000000, 16, 16, [](int64_t row, int64_t column) {
                   return dotInputs(1024, row * 1024, 1, column, 16);
                 }};
  ASSERT_NO_FATAL_FAILURE(run(getSomeWorkgroups()));
  std::set<int64_t> rows = findWrittenRows(product, 1);
  ASSERT_FALSE(rows.empty());
  EXPECT_GT(*rows.rbegin() * 2048, 8 * kGiB);
  check(product, rows);
}

// The image has 2^28 elements, but 9 times as many as a gemm operand.
TEST_P(LargeTensors, ImplicitGemmViewPastTwoToThe31) {
  constexpr int64_t kSide = 2048;
  Matrix image{kSide * kSide, 16, 16, [](int64_t pixel, int64_t filter) {
                 int64_t sum = 0;
                 for (int64_t tap = 0; tap < 9; ++tap) {
                   int64_t y = pixel / kSide + tap / 3 - 1;
                   int64_t x = pixel % kSide + tap % 3 - 1;
                   if (y >= 0 && y < kSide && x >= 0 && x < kSide)
                     sum += dotInputs(64, (y * kSide + x) * 64, 1,
                                      filter * 576 + tap * 64, 1);
                 }
                 return sum;
               }};
  for (StringRef config :
       {"gemm:mPerBlock=64,kPerBlock=32", "gemm:mPerBlock=64,kPerBlock=144"}) {
    SCOPED_TRACE(config.str());
    ASSERT_NO_FATAL_FAILURE(compile(
        makeModule("convolution", "1x64x2048x2048xf16, 268435456x1x131072x64",
                   "16x64x3x3xf16, 576x1x192x64",
                   "1x16x2048x2048xf16, 67108864x1x32768x16",
                   "{dilation = [1, 1], group = 1 : i64, "
                   "padding = [1, 1, 1, 1], stride = [1, 1]}"),
        config));
    ASSERT_NO_FATAL_FAILURE(run(getSomeWorkgroups()));
    std::set<int64_t> pixels = findWrittenRows(image, 1);
    ASSERT_FALSE(pixels.empty());
    EXPECT_GT(*pixels.rbegin() * 576, int64_t(1) << 31);
    check(image, pixels);
  }
}

// No buffer descriptor reaches across such a tile.
TEST_P(LargeTensors, OneTileSpansOverFourGiB) {
  ASSERT_NO_FATAL_FAILURE(
      compile(makeModule("dot", "45x70xf16, 200000001x1",
                         "70x50xf16, 150000008x1", "45x50xf16, 100000003x1"),
              "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=32,numStages=2"));
  runAndCheckAll({45, 50, 100000003, [](int64_t row, int64_t column) {
                    return dotInputs(70, row * 200000001, 1, column, 150000008);
                  }});
}

// Each tile is small, but the steps of the loop add up.
TEST_P(LargeTensors, DepthLoopWalksPastFourGiB) {
  ASSERT_NO_FATAL_FAILURE(
      compile(makeModule("dot", "40x1000xf16, 1x3000000",
                         "1000x48xf16, 5000008x1", "40x48xf16, 48x1"),
              "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=32,numStages=2"));
  runAndCheckAll({40, 48, 48, [](int64_t row, int64_t column) {
                    return dotInputs(1000, row, 3000000, column, 5000008);
                  }});
}

INSTANTIATE_TEST_SUITE_P(Targets, LargeTensors,
                         testing::Values("gfx942", "gfx1201"));
