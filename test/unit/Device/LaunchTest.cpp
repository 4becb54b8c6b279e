// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The launch API on whatever AMD GPU this machine has. A test skips where a
// call answers -ENOSYS, and nowhere else; test/Device/skips.test shows that.

#include "pumice-c/Launch.h"

#include "mlir/CAPI/IR.h"
#include "mlir/Parser/Parser.h"
#include "pumice-c/WaveSize.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Runtime/Runner/Buffers.h"
#include "pumice/Runtime/Runner/Runner.h"
#include "pumice/Runtime/Runner/Verify.h"
#include "pumice/Verify/Reference/Inputs.h"

#include <filesystem>
#include <gtest/gtest.h>

using namespace pumice;

#define PUMICE_SKIP_OR_ASSERT(site, call)                                      \
  do {                                                                         \
    int status = (call);                                                       \
    if (status == -ENOSYS)                                                     \
      GTEST_SKIP() << "unavailable at " site ": " << pumiceLaunchGetError();   \
    ASSERT_EQ(status, 0) << pumiceLaunchGetError();                            \
  } while (false)

TEST(WaveSizeGate, LetsATiedKernelRunOnlyOnItsOwnWidth) {
  EXPECT_TRUE(pumiceMayLaunch(32, false, 32));
  EXPECT_TRUE(pumiceMayLaunch(64, false, 64));
  EXPECT_FALSE(pumiceMayLaunch(32, false, 64));
  EXPECT_FALSE(pumiceMayLaunch(64, false, 32));
}

TEST(WaveSizeGate, TakesAnUnreadWidthForAnother) {
  EXPECT_FALSE(pumiceMayLaunch(32, false, 0));
  EXPECT_FALSE(pumiceMayLaunch(0, false, 0));
}

TEST(WaveSizeGate, LetsAnAnyWaveKernelRunAnywhere) {
  EXPECT_TRUE(pumiceMayLaunch(32, true, 64));
  EXPECT_TRUE(pumiceMayLaunch(64, true, 32));
  EXPECT_TRUE(pumiceMayLaunch(32, true, 0));
}

TEST(WaveSizeGate, HasItsInputsInTheCompiledModule) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  for (auto [name, isFree] :
       {std::pair("elementwise.mlir", true), std::pair("sum.mlir", false)}) {
    auto module = parseSourceFile<ModuleOp>(
        std::string(PUMICE_TESTS "/Device/Inputs/") + name, &context);
    ASSERT_TRUE(module);
    EXPECT_EQ(pumiceModuleGetWaveSize(wrap(*module)), 0U);
    PassManager passes(&context);
    addHighLevelPipeline(passes);
    addPasses(passes, Stage::Rock, Stage::Binary);
    ASSERT_TRUE(succeeded(passes.run(*module)));
    EXPECT_EQ(pumiceModuleGetWaveSize(wrap(*module)), 32U);
    EXPECT_EQ(pumiceModuleAllowsAnyWaveSize(wrap(*module)), isFree) << name;
  }
  EXPECT_FALSE(pumiceModuleAllowsAnyWaveSize({nullptr}));
}

namespace {
class Gpu : public testing::Test {
protected:
  void SetUp() override {
    PUMICE_SKIP_OR_ASSERT("open", pumiceDeviceOpenHip(0, &device));
    PUMICE_SKIP_OR_ASSERT("open", pumiceDeviceQuery(device, &info));
  }
  void TearDown() override {
    pumiceKernelUnload(kernel);
    pumiceDeviceClose(device);
  }

  void verifyModule(const std::string &path);

  PumiceDevice *device = nullptr;
  PumiceKernel *kernel = nullptr;
  PumiceDeviceInfo info = {};
};
} // namespace

void Gpu::verifyModule(const std::string &path) {
  SCOPED_TRACE(path);
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto module = parseSourceFile<ModuleOp>(path, &context);
  ASSERT_TRUE(module);
  CompileOptions options;
  options.arch = info.arch;
  auto compiled = llvm::expectedToOptional(compileKernel(*module, options));
  ASSERT_TRUE(compiled);
  std::string json;
  llvm::raw_string_ostream stream(json);
  printLaunchFile(compiled->launch, stream);

  func::FuncOp function = cantFail(reference::getFunction(*module));
  std::vector<NpyArray> inputs = reference::makeInputs(function, /*seed=*/0);
  SmallVector<migraphx::MIXRShapedType> types;
  std::vector<std::vector<uint8_t>> memories;
  std::vector<PumiceBuffer> buffers;
  for (auto [index, type] : enumerate(llvm::concat<const Type>(
           function.getArgumentTypes(), function.getResultTypes()))) {
    auto shaped = types.emplace_back(cast<migraphx::MIXRShapedType>(type));
    std::vector<uint8_t> &memory =
        memories.emplace_back(shaped.getSpanInBytes());
    poisonBuffer(shaped, memory);
    if (index < inputs.size())
      packArray(shaped, inputs[index], memory);
    buffers.push_back({memory.data(), memory.size()});
  }

  pumiceKernelUnload(kernel);
  PUMICE_SKIP_OR_ASSERT("load",
                        pumiceKernelLoad(device, compiled->codeObject.data(),
                                         compiled->codeObject.size(),
                                         json.c_str(), &kernel));
  PUMICE_SKIP_OR_ASSERT(
      "launch",
      pumiceKernelLaunch(device, kernel, buffers.data(), buffers.size()));

  std::vector<NpyArray> results;
  for (auto [type, memory] : drop_begin(zip(types, memories), inputs.size())) {
    results.push_back(unpackArray(type, memory));
    EXPECT_EQ(findDamagedGap(type, memory), std::nullopt);
  }
  Verdict verdict = compareResults(
      function, results,
      cantFail(reference::evaluate(function, inputs,
                                   getEvaluateOptions(compiled->launch))));
  EXPECT_EQ(verdict.wrong, 0) << verdict.details;
  EXPECT_LT(verdict.unbounded, verdict.elements);
}

TEST_F(Gpu, VerifiesTheCorpus) {
  int modules = 0;
  for (const auto &entry :
       std::filesystem::directory_iterator(PUMICE_TESTS "/corpus/small")) {
    verifyModule(entry.path());
    if (IsSkipped() || HasFatalFailure())
      return;
    ++modules;
  }
  EXPECT_GT(modules, 0);
}
