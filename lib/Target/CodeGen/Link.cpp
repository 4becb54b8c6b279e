// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Link.h"

#include "lld/Common/Driver.h"
#include "pumice/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;
using namespace pumice;

Expected<std::string> pumice::linkCodeObject(StringRef object) {
  // lld reads and writes only files.
  SmallString<128> input, output;
  int descriptor = -1;
  std::error_code error =
      sys::fs::createTemporaryFile("pumice", "o", descriptor, input);
  FileRemover removeInput(input, !error);
  if (!error) {
    raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    stream << object;
    stream.close();
    error = stream.error();
    stream.clear_error();
  }
  if (!error)
    error = sys::fs::createTemporaryFile("pumice", "hsaco", output);
  FileRemover removeOutput(output, !error);
  if (error)
    return unavailable("the linker cannot write a temporary file: " +
                       error.message() + "; set TMPDIR to a writable folder");

  std::string log;
  raw_string_ostream logStream(log);
  {
    // lld keeps its state in globals.
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    lld::Result result =
        lld::lldMain({"ld.lld", "-shared", "--threads=1", "--no-undefined",
                      input.c_str(), "-o", output.c_str()},
                     logStream, logStream, {{lld::Gnu, &lld::elf::link}});
    if (result.retCode)
      return invalid("the code object cannot be linked: " + log);
  }
  ErrorOr<std::unique_ptr<MemoryBuffer>> linked = MemoryBuffer::getFile(output);
  if (!linked)
    return unavailable("the linker's output cannot be read: " +
                       linked.getError().message());
  return (*linked)->getBuffer().str();
}
