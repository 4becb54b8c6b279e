// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `pumice gen`: prints the module for a problem that is given as one line.

#include "Commands.h"

#include "pumice/Driver/Generator/Generator.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;

static Error generate();

static std::vector<std::string> words;
static Command command(
    "gen",
    "Print the module for a problem in the flags of rocMLIR or MIOpenDriver",
    "pumice gen -t f16 -transB true -m 512 -n 256 -k 128 -o gemm.mlir\n"
    "pumice gen convfp16 -n 1 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1\n"
    "pumice gen -t bf16 -num_heads_q 8 -num_heads_kv 2 -seq_len_q 128 -causal\n"
    "pumice gen -t f16 -m 512 -n 128 -k 64 -gemmO 64",
    generate, &words);
static cl::opt<std::string> archFlag(
    "arch", cl::desc("The chip or product (default: a key's, or else gfx942)"),
    cl::value_desc("name"), cl::sub(command), cl::cat(getOptionCategory()));
static OutputFlag
    outputFlag(command, "Where the module goes (default: standard output)");

static Error generate() {
  Expected<std::string> module =
      generateModule(join(words, " "), archFlag, errs());
  if (!module)
    return module.takeError();
  return writeOutputFile(outputFlag.getPath(), *module);
}
