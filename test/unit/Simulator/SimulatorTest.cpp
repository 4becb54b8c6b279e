// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Simulator/Simulator.h"
#include "pumice/Verify/Simulator/ChipInfo.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

namespace {
/// Workgroup i of `mark` stores i + 1 at i GiB into its argument.
class Marking : public testing::Test {
protected:
  void SetUp() override {
    auto file = MemoryBuffer::getFile(PUMICE_HSACO_DIR "/mark.hsaco");
    ASSERT_TRUE(file);
    code = arrayRefFromStringRef((*file)->getBuffer()).vec();
    memory = cantFail(LazyMemory::allocate(6ull << 30));
    launch.codeObject = code;
    launch.symbol = "mark";
    launch.grid = {6, 1, 1};
    Buffer &out = launch.buffers.emplace_back();
    out.role = Buffer::Role::Output;
    out.bytes = memory.getBytes();
  }

  std::vector<uint32_t> readMarks() const {
    std::vector<uint32_t> marks(6);
    for (uint64_t i = 0; i < marks.size(); ++i)
      marks[i] = support::endian::read32le(&memory.getBytes()[i << 30]);
    return marks;
  }

  std::vector<uint8_t> code;
  LazyMemory memory;
  Launch launch;
  Options options;
};
} // namespace

TEST_F(Marking, ChosenWorkgroupsWritePastFourGiB) {
  options.workgroups = {5, 2};
  Stats stats = cantFail(simulate(launch, options));
  EXPECT_EQ(readMarks(), (std::vector<uint32_t>{0, 0, 3, 0, 0, 6}));
  EXPECT_EQ(stats.counters.globalBytesWritten, 8u);
}

TEST_F(Marking, ASampleWritesNothing) {
  options.sample = true;
  Stats stats = cantFail(simulate(launch, options));
  EXPECT_EQ(readMarks(), std::vector<uint32_t>(6));
  EXPECT_EQ(stats.counters.globalBytesWritten, 24u);
}

TEST_F(Marking, AWorkgroupOutsideTheGridIsInvalid) {
  options.workgroups = {6};
  FailureInfo failure = takeFailure(simulate(launch, options).takeError());
  EXPECT_EQ(failure.kind, FailureKind::Invalid);
  EXPECT_EQ(failure.text, "there is no workgroup 6; the grid has 6");
}

TEST_F(Marking, DamagedCodeObjectsAreRefusedOrRun) {
  options.sample = true;
  options.stepLimit = 1000;
  std::mt19937 random(1);
  unsigned refused = 0;
  for (unsigned attempt = 0; attempt < 500; ++attempt) {
    std::vector<uint8_t> damaged = code;
    for (unsigned i = 0; i < 8; ++i)
      damaged[random() % damaged.size()] = random();
    launch.codeObject = damaged;
    refused += errorToBool(simulate(launch, options).takeError());
  }
  EXPECT_GT(refused, 100u);
}

TEST(Simulator, KnowsItsChips) {
  EXPECT_TRUE(getChipInfo("amdgcn-amd-amdhsa:gfx90a:sramecc+"));
  EXPECT_TRUE(getChipInfo("gfx12-generic"));
  EXPECT_FALSE(getChipInfo("gfx900"));
  EXPECT_FALSE(getChipInfo("sm_90"));
}
