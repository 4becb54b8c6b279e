// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HipLibrary.h"

#include "pumice/Support/Error.h"

#include <dlfcn.h>
#include <variant>

using namespace llvm;
using namespace pumice;
using hiplib::Library;

/// The library, or why there is none.
static std::variant<Library, std::string> loadLibrary() {
#if PUMICE_ENABLE_HIP
  // RTLD_LOCAL, since HIP brings an LLVM of its own.
  void *handle = nullptr;
  // PyTorch brings a copy too, and its streams mean nothing to another.
  for (int flags : {RTLD_NOLOAD, 0})
    for (const char *name :
         {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
          "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"})
      if (!handle)
        handle = dlopen(name, RTLD_NOW | RTLD_LOCAL | flags);
  if (!handle)
    return "libamdhip64 cannot be loaded; install ROCm's HIP runtime, or add "
           "its folder to LD_LIBRARY_PATH";
  Library library;
#define PUMICE_FIND(name, ...)                                                 \
  library.name = reinterpret_cast<int (*)(__VA_ARGS__)>(dlsym(handle, #name)); \
  if (!library.name)                                                           \
    return "libamdhip64 has no " #name "; install HIP 5 or later";
  PUMICE_HIP_FUNCTIONS(PUMICE_FIND)
#undef PUMICE_FIND
  return library;
#else
  return "this Pumice was built with PUMICE_ENABLE_HIP off";
#endif
}

Expected<const Library &> Library::get() {
  static const std::variant<Library, std::string> loaded = loadLibrary();
  if (const auto *why = std::get_if<std::string>(&loaded))
    return unavailable(*why);
  return *std::get_if<Library>(&loaded);
}
