// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaLibrary.h"

#include "pumice/Support/Error.h"

#include <dlfcn.h>
#include <variant>

using namespace llvm;
using namespace pumice;
using cudalib::Library;

/// The library, or why there is none.
static std::variant<Library, std::string> loadLibrary() {
  void *handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return "libcuda.so.1 cannot be loaded; install NVIDIA's driver, or add its "
           "folder to LD_LIBRARY_PATH";
  Library library;
#define PUMICE_FIND(name, ...)                                                 \
  library.name = reinterpret_cast<int (*)(__VA_ARGS__)>(dlsym(handle, #name)); \
  if (!library.name)                                                           \
    return "libcuda has no " #name "; install a driver for CUDA 12 or later";
  PUMICE_CUDA_FUNCTIONS(PUMICE_FIND)
#undef PUMICE_FIND
  return library;
}

Expected<const Library &> Library::get() {
  static const std::variant<Library, std::string> loaded = loadLibrary();
  if (const auto *why = std::get_if<std::string>(&loaded))
    return unavailable(*why);
  return *std::get_if<Library>(&loaded);
}
