// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Device/Device.h"
#include "pumice/Runtime/SimulatedLaunch.h"
#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace pumice;

namespace {
/// `count` gives 100, plus the launches since it was loaded.
class Counting : public testing::Test {
protected:
  void SetUp() override {
    auto read = MemoryBuffer::getFile(PUMICE_HSACO_DIR "/count.hsaco");
    ASSERT_TRUE(read);
    code = (*read)->getBuffer();
    file.arch = "gfx942";
    file.symbol = "count";
    file.grid = file.block = {1, 1, 1};
    file.waveSize = 64;
    LaunchArgument &arg = file.args.emplace_back();
    arg.role = LaunchArgument::Role::Output;
    arg.bytes = out.size();
    // A counter that is never reset is a hazard.
    options.hazards = false;
  }

  Expected<uint32_t> count(sim::Workspace *workspace) {
    sim::Launch launch = describeLaunch(file, arrayRefFromStringRef(code));
    launch.buffers[0].bytes = out;
    launch.workspace = workspace;
    if (Error error = sim::simulate(launch, options).takeError())
      return error;
    return support::endian::read32le(out.data());
  }

  uint32_t count(LoadedKernel &kernel) {
    LaunchBuffer buffer;
    buffer.bytes = out;
    cantFail(kernel.launch(buffer));
    return support::endian::read32le(out.data());
  }

  std::string code;
  LaunchFile file;
  sim::Options options;
  std::array<uint8_t, 4> out = {};
};
} // namespace

TEST_F(Counting, TheCallerMayKeepTheWorkspace) {
  sim::Workspace kept;
  EXPECT_EQ(cantFail(count(&kept)), 100u);
  EXPECT_EQ(cantFail(count(&kept)), 101u);
  EXPECT_EQ(cantFail(count(nullptr)), 100u);
  EXPECT_EQ(cantFail(count(nullptr)), 100u);
}

TEST_F(Counting, ASampleLeavesTheWorkspaceAlone) {
  sim::Workspace kept;
  options.sample = true;
  cantFail(count(&kept));
  options.sample = false;
  EXPECT_EQ(cantFail(count(&kept)), 100u);
}

TEST_F(Counting, OnlyAWholeLaunchMustResetItsCounters) {
  options.hazards = true;
  EXPECT_TRUE(StringRef(takeFailure(count(nullptr).takeError()).text)
                  .contains("counter not reset"));
  options.workgroups = {0};
  EXPECT_EQ(cantFail(count(nullptr)), 100u);
}

TEST_F(Counting, AnotherCodeObjectsWorkspaceIsInvalid) {
  sim::Workspace other = cantFail(sim::LazyMemory::allocate(8));
  FailureInfo failure = takeFailure(count(&other).takeError());
  EXPECT_EQ(failure.kind, FailureKind::Invalid);
  EXPECT_TRUE(StringRef(failure.text).contains("workspace has 8 bytes"));
}

TEST_F(Counting, EachLoadHasItsOwnWorkspace) {
  auto device = cantFail(Device::openSimulator("gfx942", options));
  auto first = cantFail(device->load(code, file));
  EXPECT_EQ(count(*first), 100u);
  auto second = cantFail(device->load(code, file));
  EXPECT_EQ(count(*second), 100u);
  EXPECT_EQ(count(*first), 101u);
}
