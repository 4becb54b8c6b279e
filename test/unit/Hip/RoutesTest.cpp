// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Both routes must put the same word into a buffer descriptor: that of their
// own target, whatever other threads are compiling.

#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Compile.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <gtest/gtest.h>
#include <latch>
#include <regex>
#include <set>
#include <thread>

using namespace pumice;
using Words = std::set<uint32_t>;

static constexpr StringLiteral kModule = R"(
  !t = !migraphx.shaped<16x16xf16, 16x1>
  func.func @product(%a: !t, %b: !t) -> !t attributes {rock.kernel} {
    %0 = migraphx.dot %a, %b : !t, !t -> !t
    return %0 : !t
  })";

/// From the layout of the descriptor, and not from Pumice's table.
static uint32_t getPinnedWord(StringRef chip) {
  return chip.starts_with("gfx9") ? 0x00027000
         : chip == "gfx1250"      ? 0
                                  : 0x31014000;
}

static std::string print(StringRef chip, TextForm stage) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto module = parseSourceString<ModuleOp>(kModule, &context);
  CompileOptions options;
  options.arch = chip;
  return llvm::expectedToOptional(printKernel(*module, stage, options))
      .value_or("");
}

static std::string compileToDeviceIr(StringRef source, StringRef chip) {
  SmallString<128> input, output;
  if (llvm::sys::fs::createTemporaryFile("routes", "hip", input) ||
      llvm::sys::fs::createTemporaryFile("routes", "ll", output))
    return "";
  llvm::FileRemover removeInput(input), removeOutput(output);
  llvm::cantFail(writeOutputFile(input, source));
  std::string arch = ("--offload-arch=" + chip).str();
  auto clang = llvm::sys::findProgramByName("clang-22");
  if (!clang || llvm::sys::ExecuteAndWait(
                    *clang, {*clang, arch, "--cuda-device-only", "-nogpuinc",
                             "-nogpulib", "-DPUMICE_COMPILER_PADS", "-O1", "-S",
                             "-emit-llvm", input, "-o", output}))
    return "";
  return (*llvm::MemoryBuffer::getFile(output))->getBuffer().str();
}

/// The last argument of each call that makes a descriptor.
static Words findWords(const std::string &text) {
  const std::regex call(
      R"(make.buffer.rsrc.*, (?:i32 |noundef )*(0x[0-9a-f]+|[0-9]+)\))");
  Words words;
  for (std::sregex_iterator match(text.begin(), text.end(), call), end;
       match != end; ++match)
    words.insert(std::stoul((*match)[1], nullptr, 0));
  return words;
}

namespace {
struct Texts {
  std::string llvm, hip, deviceIr;

  void makeByLlvm(StringRef chip) { llvm = print(chip, TextForm::LLVM); }
  void makeByHip(StringRef chip) {
    hip = print(chip, TextForm::Hip);
    deviceIr = compileToDeviceIr(hip, chip);
  }
  void check(StringRef chip) const {
    SCOPED_TRACE(chip.str());
    Words pinned = {getPinnedWord(chip)};
    EXPECT_EQ(findWords(llvm), pinned);
    EXPECT_EQ(findWords(hip), pinned);
    EXPECT_EQ(findWords(deviceIr), pinned);
  }
};
} // namespace

static auto getAmdTargets() {
  return make_filter_range(getTargets(), [](const Target &target) {
    return target.family.isa == Isa::Amdgcn;
  });
}

TEST(Routes, UseThePinnedWordOfEachTarget) {
  for (const Target &target : getAmdTargets()) {
    Texts texts;
    texts.makeByLlvm(target.chip);
    texts.makeByHip(target.chip);
    texts.check(target.chip);
  }
}

TEST(Routes, KeepTheirWordsWhenAllRunAtOnce) {
  std::vector<Texts> all(llvm::range_size(getAmdTargets()));
  std::latch start(static_cast<ptrdiff_t>(2 * all.size()));
  {
    std::vector<std::jthread> threads;
    for (auto [target, texts] : zip(getAmdTargets(), all))
      for (auto make : {&Texts::makeByLlvm, &Texts::makeByHip})
        threads.emplace_back([&start, make, chip = target.chip, to = &texts] {
          start.arrive_and_wait();
          (to->*make)(chip);
        });
  }
  for (auto [target, texts] : zip(getAmdTargets(), all)) {
    texts.check(target.chip);
    EXPECT_EQ(texts.hip, print(target.chip, TextForm::Hip));
  }
}
