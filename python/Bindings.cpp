// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// pumice._core: the C API, call for call. pumice/_core.pyi has its types.

#include "Tool.h"
#include "pumice-c/Compile.h"
#include "pumice-c/Launch.h"
#include "pumice-c/Sizes.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cerrno>
#include <memory>

namespace nb = nanobind;
using Numbers = std::vector<int64_t>;
/// The address and the bytes of each.
using Buffers = std::vector<std::pair<uintptr_t, size_t>>;

/// Diagnostics quote the module, whose bytes may be anything.
static nb::object decode(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

/// Makes a call of the C API without the GIL, and raises its failure.
template <typename Function, typename... Arguments>
static void call(Function function, Arguments... arguments) {
  int status = 0;
  {
    nb::gil_scoped_release release;
    status = function(arguments...);
  }
  if (status == 0)
    return;
  nb::object kind = nb::module_::import_("pumice.errors")
                        .attr(status == -ENOSYS    ? "UnavailableError"
                              : status == -ENOTSUP ? "UnsupportedError"
                                                   : "InvalidError");
  PyErr_SetObject(kind.ptr(), decode(pumiceLaunchGetError()).ptr());
  throw nb::python_error();
}

/// Takes over what `create` puts in its last argument.
template <typename T, typename Function, typename... Arguments>
static std::shared_ptr<T> own(void (*destroy)(T *), Function create,
                              Arguments... arguments) {
  T *object = nullptr;
  call(create, arguments..., &object);
  return {object, destroy};
}

static std::vector<PumiceBuffer> unwrap(const Buffers &buffers) {
  std::vector<PumiceBuffer> result;
  result.reserve(buffers.size());
  for (auto [address, bytes] : buffers)
    result.push_back({reinterpret_cast<void *>(address), bytes});
  return result;
}

namespace {
struct Source {
  nb::bytes module, name;
  std::string arch, config;

  PumiceSource get() const {
    return {{module.c_str(), module.size()},
            {name.c_str(), name.size()},
            {arch.data(), arch.size()},
            {config.data(), config.size()}};
  }

  nb::tuple compile() const {
    PumiceSource source = get();
    auto compiled = own(pumiceCompiledDestroy, pumiceCompile, &source);
    MlirStringRef code = pumiceCompiledGetCode(compiled.get());
    return nb::make_tuple(
        nb::bytes(code.data, code.length),
        decode(pumiceCompiledGetLaunchFile(compiled.get()).data),
        decode(pumiceCompiledGetRemarks(compiled.get()).data));
  }

  nb::object explain(bool asHtml) const {
    PumiceSource source = get();
    std::string text;
    MlirStringCallback keep = [](MlirStringRef part, void *to) {
      static_cast<std::string *>(to)->append(part.data, part.length);
    };
    call(pumiceExplain, &source, asHtml, keep, &text);
    return decode(text);
  }
};

struct Sizes {
  std::shared_ptr<PumiceSizes> sizes;

  explicit Sizes(const std::string &launchFile)
      : sizes(own(pumiceSizesDestroy, pumiceSizesCreateFromLaunchFile,
                  launchFile.c_str())) {}

  Numbers settle(Numbers values) const {
    uint32_t grid = 0;
    call(pumiceSizesGetGrid, sizes.get(), values.data(), values.size(), &grid);
    return values;
  }

  std::tuple<Numbers, Numbers, uint64_t> getLayout(const Numbers &values,
                                                   size_t buffer) const {
    PumiceLayout layout = {};
    call(pumiceSizesGetLayout, sizes.get(), values.data(), values.size(),
         buffer, &layout);
    return {{layout.lengths, layout.lengths + layout.rank},
            {layout.strides, layout.strides + layout.rank},
            layout.bytes};
  }
};

struct Device {
  std::shared_ptr<PumiceDevice> device;

  template <auto Function, typename Argument>
  static Device open(Argument argument) {
    return {own(pumiceDeviceClose, Function, argument)};
  }

  std::string getArch() const {
    PumiceDeviceInfo info = {};
    call(pumiceDeviceQuery, device.get(), &info);
    return info.arch;
  }
};

struct LoadedKernel {
  std::shared_ptr<PumiceDevice> device;
  std::shared_ptr<PumiceKernel> kernel;

  LoadedKernel(const Device &on, const nb::bytes &code,
               const std::string &launchFile)
      : device(on.device),
        kernel(own(pumiceKernelUnload, pumiceKernelLoad, device.get(),
                   code.data(), code.size(), launchFile.c_str())) {}

  void launch(const Buffers &buffers, const Numbers &sizes) const {
    call(pumiceKernelLaunchSized, device.get(), kernel.get(),
         unwrap(buffers).data(), buffers.size(), sizes.data(), sizes.size());
  }

  void enqueue(const Buffers &buffers, const Numbers &sizes,
               uintptr_t stream) const {
    call(pumiceKernelEnqueueSized, device.get(), kernel.get(),
         unwrap(buffers).data(), buffers.size(), sizes.data(), sizes.size(),
         reinterpret_cast<void *>(stream));
  }
};
} // namespace

static int runTool(const std::vector<nb::bytes> &words,
                   std::vector<std::string> self) {
  std::vector<const char *> arguments;
  arguments.reserve(words.size());
  for (const nb::bytes &word : words)
    arguments.push_back(word.c_str());
  return pumice::runTool(static_cast<int>(arguments.size()), arguments.data(),
                         std::move(self));
}

NB_MODULE(_core, module) {
  // Kernels that a graph has captured are meant to outlive everything.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = PUMICE_VERSION;
  module.attr("DEFAULT_SIZE") = PUMICE_DEFAULT_SIZE;
  module.def("run_tool", runTool);
  nb::class_<Source>(module, "Source")
      .def(nb::init<nb::bytes, nb::bytes, std::string, std::string>())
      .def("compile", &Source::compile)
      .def("explain", &Source::explain);
  nb::class_<Sizes>(module, "Sizes")
      .def(nb::init<const std::string &>())
      .def("settle", &Sizes::settle)
      .def("get_layout", &Sizes::getLayout);
  nb::class_<Device>(module, "Device")
      .def_static("open_hip", Device::open<pumiceDeviceOpenHip, int>)
      .def_static("open_cuda", Device::open<pumiceDeviceOpenCuda, int>)
      .def_static("open_simulator",
                  Device::open<pumiceDeviceOpenSimulator, const char *>)
      .def("get_arch", &Device::getArch);
  nb::class_<LoadedKernel>(module, "LoadedKernel")
      .def(nb::init<const Device &, const nb::bytes &, const std::string &>())
      .def("launch", &LoadedKernel::launch)
      .def("enqueue", &LoadedKernel::enqueue);
}
