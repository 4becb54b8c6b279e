// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WaitStates/Check.h"

#include "pumice/Verify/Simulator/WaitStates.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace pumice::sim;

/// Whatever is damaged is left out, for the loader to describe.
static std::set<std::string> listKernels(ArrayRef<uint8_t> codeObject) {
  auto buffer = MemoryBuffer::getMemBufferCopy(toStringRef(codeObject));
  std::set<std::string> names;
  if (auto elf = expectedToOptional(object::ELF64LEObjectFile::create(*buffer)))
    for (const object::ELFSymbolRef &symbol : elf->getDynamicSymbolIterators())
      if (auto name = expectedToOptional(symbol.getName());
          name && name->consume_back(".kd"))
        names.insert(name->str());
  return names;
}

Expected<WaitStateReport>
pumice::sim::checkWaitStates(ArrayRef<uint8_t> codeObject, bool allowsSlack) {
  std::set<std::string> names = listKernels(codeObject);
  if (names.empty())
    names.insert("");
  WaitStateReport report = {names.size(), {}};
  // Kernels share their segment, whose text depends only on the wave size.
  std::map<std::pair<uint64_t, unsigned>, Program> programs;
  for (const std::string &name : names) {
    Expected<Kernel> kernel = loadKernel(codeObject, name);
    if (!kernel)
      return kernel.takeError();
    Program &program = programs[{kernel->codeBegin, kernel->waveSize}];
    if (!program.find(kernel->entry))
      if (Error error = Program::decode(*kernel).moveInto(program))
        return error;
    append_range(report.findings,
                 waits::findMissing(program, *kernel, allowsSlack));
  }
  return report;
}
