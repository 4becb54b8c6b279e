// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/LaunchFile.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/Npy.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace pumice;

TEST(Npy, EveryPrefixOfAFileIsRefused) {
  NpyArray array = NpyArray::zeros(DataType::Int16, {2, 3});
  array.set(4, -1e9);
  std::string text;
  raw_string_ostream os(text);
  printNpy(array, os);
  NpyArray read = cantFail(parseNpy(text));
  EXPECT_EQ(read.shape, array.shape);
  EXPECT_EQ(read.get(4), -32768);
  for (size_t size = 0; size < text.size(); ++size)
    EXPECT_TRUE(errorToBool(parseNpy(text.substr(0, size)).takeError()));
}

TEST(LaunchFile, ReadsWhatItWrites) {
  LaunchFile launch;
  launch.symbol = "k";
  launch.grid = {4, 3, 2};
  launch.kernargBytes = 8;
  launch.anyWaveSize = false;
  launch.perfConfig = "v1:64";
  launch.ldsBytes = 512;
  LaunchArgument &arg = launch.args.emplace_back();
  arg.role = LaunchArgument::Role::Output;
  arg.zeroPrefill = true;
  arg.dtype = DataType::BFloat16;
  arg.shape = {3, 5};
  arg.strides = {1ll << 32, 2};

  std::string text;
  raw_string_ostream os(text);
  printLaunchFile(launch, os);
  LaunchFile read = cantFail(parseLaunchFile(text));
  EXPECT_EQ(read.grid, launch.grid);
  EXPECT_EQ(read.anyWaveSize, false);
  EXPECT_EQ(read.perfConfig, "v1:64");
  EXPECT_EQ(read.ldsBytes, 512u);
  ASSERT_EQ(read.args.size(), 1u);
  EXPECT_TRUE(read.args[0].zeroPrefill);
  EXPECT_EQ(read.args[0].getBufferBytes(), (4ull << 32) + 18);
}

TEST(OutputFile, WritesThroughALinkAndIntoADevice) {
  SmallString<128> folder;
  ASSERT_FALSE(sys::fs::createUniqueDirectory("pumice", folder));
  std::string file = (folder + "/file").str(), link = (folder + "/link").str();
  cantFail(writeOutputFile(file, "old"));
  ASSERT_FALSE(sys::fs::create_link(file, link));
  cantFail(writeOutputFile(link, "new"));
  EXPECT_EQ((*MemoryBuffer::getFile(file))->getBuffer(), "new");
  EXPECT_FALSE(sys::fs::remove_directories(folder));

  EXPECT_FALSE(errorToBool(writeOutputFile("/dev/null", "text")));
  EXPECT_EQ(takeFailure(writeOutputFile("/dev/full", "text")).text,
            "cannot write '/dev/full': No space left on device");
}
