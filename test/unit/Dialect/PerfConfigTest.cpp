// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Rock/IR/PerfConfig.h"

#include "gtest/gtest.h"

using namespace pumice;

static PerfConfig parse(llvm::StringRef text) {
  llvm::Expected<PerfConfig> config = PerfConfig::parse(text);
  if (config)
    return *config;
  ADD_FAILURE() << toString(config.takeError());
  return {};
}

TEST(PerfConfig, EveryFormMeansItsKeys) {
  const std::pair<const char *, const char *> forms[] = {
      {"128,64,4,64,32,8,1,1", "gemm:mPerBlock=128,nPerBlock=64,kPerBlock=32,"
                               "matrixInstrNonkdim=32,numStages=2"},
      {"v2:32,16,8,16,16,4,3,1,1",
       "gemm:nPerBlock=16,kPerBlock=32,numWaves=2,splitKFactor=3,numStages=2"},
      {"v3:64,256,2,64,16,8,4,2,2,1,1",
       "gemm:mPerBlock=64,nPerBlock=256,splitKFactor=4,numStages=3"},
      {"v4:256,128,8,64,64,32,8,1,1,2,0,6,1,1",
       "gemm:mPerBlock=256,nPerBlock=128,kPerBlock=64,numWaves=8,"
       "matrixInstrNonkdim=32,numStages=2,gridGroupSize=6"},
      {"128,64,32,8,2,4",
       "gemm:mPerBlock=64,kPerBlock=8,numWaves=2,numStages=2"},
      {"v2:256,32,32,16,2,2,5", "gemm:splitKFactor=5,numStages=2"},
      {"v3:256,32,32,16,2,2,5,2,1", "gemm:splitKFactor=5,numStages=3"},
      {"attn:v1:64,128,32,4,32,16,4,1", "attn:nPerBlockG0=64,numStages=2"},
      {"attn:v2:64,128,32,4,32,16,4,2,2,0,1",
       "attn:nPerBlockG0=64,splitKFactor=2,numStages=3"},
      {"attn:v3:32,32,128,8,32,16,16,8,1,1,2,0,1",
       "attn:mPerBlockG0=128,kPerBlock=64,numWaves=8,numStages=2"},
      {"gemm:v1:64,48,128,2,1,8,16,3,2,1,4",
       "gemm:mPerBlock=64,nPerBlock=48,kPerBlock=128,numWaves=8,"
       "matrixInstrNonkdim=16,splitKFactor=3,numStages=2,gridGroupSize=4"},
      {"attn:v1:64,32,16,1,1,4,0,1,1,0,0", "attn:mPerBlockG0=64"},
      {"attn:v2:64,32,16,1,1,4,0,1,1,0,0,-1,0,1,-1,-1,7",
       "attn:mPerBlockG0=64"},
      {"attn:v3:64,32,16,1,1,4,0,1,1,0,0,-1,0,1,-1,-1", "attn:mPerBlockG0=64"},
      {"gemm:v4:64,32,16,1,1,4,0,1,1,0,0,-1,0,1,-1,-1,1", "gemm:mPerBlock=64"},
      {"gemm:v5:64,32,16,1,1,4,0,1,1,0,0,-1,0,1,-1,-1,1,0",
       "gemm:mPerBlock=64"},
      {"attn:v6:32,32,64,16,1,1,4,0,1,1,0,0,-1,0,1,-1,-1,1,0",
       "attn:nPerBlockG1=64"},
      {" gemm: kpack = 8, scheduleHint=none, useAsyncCopy=1", "gemm:"},
  };
  for (auto [form, keys] : forms) {
    EXPECT_EQ(parse(form).str(), parse(keys).str()) << form;
    EXPECT_TRUE(parse(parse(form).str()) == parse(form)) << form;
  }
}

TEST(PerfConfig, SaysWhatIsWrong) {
  const std::pair<const char *, const char *> faults[] = {
      {"", "it starts with none of"},
      {"conv:mPerBlock=1", "it starts with none of"},
      {"gemm:mPerBlockG0=32", "'mPerBlockG0' is not a key"},
      {"gemm:kpack=1,", "'' is not a key"},
      {"gemm:kpack=1,kpack=1", "kpack is given twice"},
      {"gemm:mPerBlock=0", "mPerBlock must be a number from 1"},
      {"gemm:useBufferOps=2", "useBufferOps must be a number from -1 to 1"},
      {"gemm:v1:64,32,x,1,1,4,0,1,1,0,0", "kPerBlock must be"},
      {"gemm:v6:1", "no version 6"},
      {"v1:1,1,1,1,1,1,1,1", "no version 1"},
      {"v0:1,1,1,1,1,1,1,1", "a version is written like"},
      {"attn:v3:1,2", "2 values instead of 16 or 13"},
      {"128,64,4,0,32,8,1,1", "value 4 must be"},
      {"99999999999999999999,64,4,1,32,8,1,1", "value 1 must be"},
  };
  for (auto [text, why] : faults) {
    std::string message = toString(PerfConfig::parse(text).takeError());
    EXPECT_NE(message.find(why), std::string::npos) << text << ": " << message;
  }
}
