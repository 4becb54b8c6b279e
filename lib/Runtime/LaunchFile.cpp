// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/LaunchFile.h"

#include "Json.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;

static constexpr size_t kMaxMiB = 1;

/// In the order of LaunchArgument::Role.
static constexpr StringLiteral kRoles[] = {"input", "output", "hidden",
                                           "scalar"};

std::vector<int64_t> LaunchArgument::getStrides() const {
  if (!strides.empty() || !shape)
    return strides;
  std::vector<int64_t> packed(shape->size());
  uint64_t stride = 1;
  for (size_t dim = packed.size(); dim-- > 0;) {
    packed[dim] = static_cast<int64_t>(stride);
    stride = SaturatingMultiply<uint64_t>(stride, (*shape)[dim]);
  }
  return packed;
}

static std::optional<uint64_t> getSpan(const LaunchArgument &arg) {
  if (!arg.dtype || !arg.shape)
    return std::nullopt;
  if (is_contained(*arg.shape, 0))
    return 0;
  uint64_t elements = 1;
  for (auto [extent, stride] : zip(*arg.shape, arg.getStrides()))
    elements = SaturatingMultiplyAdd<uint64_t>(extent - 1, stride, elements);
  return SaturatingMultiply<uint64_t>(elements, getByteSize(*arg.dtype));
}

std::optional<uint64_t> LaunchArgument::getBufferBytes() const {
  return bytes ? bytes : getSpan(*this);
}

static Error parseArgument(const json::Value &value, uint32_t kernargBytes,
                           LaunchArgument &arg) {
  const json::Object *object = value.getAsObject();
  if (!object)
    return invalid("an argument must be a JSON object");
  Fields fields(*object);
  std::string role;
  fields.require("name", arg.name);
  fields.require("role", role);
  fields.require("offset", arg.offset);
  fields.require("size", arg.size);
  fields.accept("zero_prefill", arg.zeroPrefill);
  fields.accept("value", arg.value);
  fields.accept("dtype", arg.dtype);
  fields.accept("shape", arg.shape);
  fields.accept("strides", arg.strides);
  fields.accept("bytes", arg.bytes);
  fields.accept("file", arg.file);
  fields.accept("rtol", arg.rtol);
  fields.accept("atol", arg.atol);
  if (Error error = fields.takeError())
    return error;

  const StringLiteral *known = find(kRoles, role);
  if (known == std::end(kRoles))
    return invalid("'role' must be input, output, scalar or hidden, not '" +
                   role + "'");
  arg.role = static_cast<LaunchArgument::Role>(known - kRoles);
  if (arg.isBuffer() && arg.size != 8)
    return invalid("'size' is that of the pointer, so it must be 8; the size "
                   "of the buffer goes in 'bytes'");
  if (uint64_t(arg.offset) + arg.size > kernargBytes)
    return invalid("it ends at byte " + Twine(uint64_t(arg.offset) + arg.size) +
                   ", but 'kernarg_bytes' is " + Twine(kernargBytes));
  if (arg.size < 8 && arg.value >> (8 * arg.size))
    return invalid("'value' does not fit in " + Twine(arg.size) + " bytes");
  if (!arg.strides.empty() &&
      (!arg.shape || arg.shape->size() != arg.strides.size()))
    return invalid("'strides' needs a 'shape' of the same length");
  uint64_t span = getSpan(arg).value_or(0);
  if (arg.bytes && *arg.bytes < span)
    return invalid("'bytes' is " + Twine(*arg.bytes) +
                   ", but the elements span " + Twine(span));
  return Error::success();
}

static Error parseTensorMap(const json::Value &value, LaunchFile &launch) {
  constexpr size_t kMostSides = 5;
  constexpr int64_t kMostSize = 256;
  const json::Object *object = value.getAsObject();
  if (!object)
    return invalid("a tensor map must be a JSON object");
  Fields fields(*object);
  TensorMap &map = launch.tensorMaps.emplace_back();
  fields.require("argument", map.argument);
  fields.require("base", map.base);
  fields.require("element_bytes", map.elementBytes);
  fields.require("extents", map.extents);
  fields.require("strides", map.strides);
  fields.require("box", map.box);
  if (map.argument >= launch.args.size() ||
      !launch.args[map.argument].isBuffer())
    fields.fail(
        "'argument' must be the number of an input or output in 'args'");
  if (map.base < 0)
    fields.fail("'base' must not be negative");
  if (!is_contained({1U, 2U, 4U}, map.elementBytes))
    fields.fail("'element_bytes' must be 1, 2 or 4");
  if (map.box.empty() || map.box.size() > kMostSides ||
      !all_equal({map.extents.size(), map.strides.size(), map.box.size()}))
    fields.fail("'extents', 'strides' and 'box' must be lists of one length, "
                "from 1 to 5");
  else if (map.strides[0] != 1 || *min_element(map.strides) < 1 ||
           *min_element(map.extents) < 1 || *min_element(map.box) < 1 ||
           *max_element(map.box) > kMostSize ||
           !is_contained({16, 32, 64, 128}, map.box[0] * map.elementBytes))
    fields.fail("'extents' and 'strides' must be positive, the first stride 1, "
                "and 'box' from 1 to 256 with rows of 16, 32, 64 or 128 bytes");
  return fields.takeError();
}

Expected<LaunchFile> pumice::parseLaunchFile(StringRef text) {
  if (text.size() > kMaxMiB << 20)
    return unsupported("it has over " + Twine(kMaxMiB) + " MiB, which is the " +
                       "limit of a launch file; check that it is one");
  if (Error error = checkTextLimits(text))
    return error;
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return invalid("not valid JSON: " + toString(root.takeError()));
  const json::Object *object = root->getAsObject();
  if (!object)
    return invalid("a launch file must be a JSON object");

  LaunchFile launch;
  Fields fields(*object);
  fields.require("arch", launch.arch);
  fields.require("hsaco", launch.hsaco);
  fields.require("symbol", launch.symbol);
  fields.require("grid", launch.grid);
  fields.require("block", launch.block);
  fields.require("wave_size", launch.waveSize);
  fields.require("dynamic_lds_bytes", launch.dynamicLdsBytes);
  fields.require("kernarg_bytes", launch.kernargBytes);
  fields.accept("any_wave_size", launch.anyWaveSize);
  fields.accept("perf_config", launch.perfConfig);
  fields.accept("lds_bytes", launch.ldsBytes);
  fields.accept("workspace_bytes", launch.workspaceBytes);
  fields.accept("operations", launch.operations);
  if (Error error = fields.takeError())
    return error;
  const json::Array *args = object->getArray("args");
  if (!args)
    return invalid("'args' must be a list of the kernel's arguments");

  for (auto [index, value] : enumerate(*args)) {
    std::string place = "args[" + std::to_string(index) + "]";
    LaunchArgument arg;
    if (Error error = parseArgument(value, launch.kernargBytes, arg))
      return withPlace(place, std::move(error));
    for (const LaunchArgument &other : launch.args)
      if (arg.offset < other.offset + other.size &&
          other.offset < arg.offset + arg.size)
        return invalid(place + ": '" + arg.name + "' overlaps '" + other.name +
                       "'; correct its 'offset'");
    launch.args.push_back(std::move(arg));
  }
  if (const json::Value *maps = object->get("tensor_maps")) {
    if (!maps->getAsArray())
      return invalid("'tensor_maps' must be a list");
    for (auto [index, value] : enumerate(*maps->getAsArray()))
      if (Error error = parseTensorMap(value, launch))
        return withPlace("tensor_maps[" + Twine(index) + "]", std::move(error));
  }
  if (const json::Value *rules = object->get("dynamic"))
    if (Error error = parseSizeRules(*rules, launch))
      return withPlace("dynamic", std::move(error));
  return launch;
}

Expected<LaunchFile> pumice::readLaunchFile(StringRef path) {
  auto file = readTextFile(path, "launch file", kMaxMiB);
  if (!file)
    return file.takeError();
  if (Error error = checkIsText(**file, "launch file"))
    return error;
  Expected<LaunchFile> launch = parseLaunchFile((*file)->getBuffer());
  if (!launch)
    return withPlace(path, launch.takeError());
  return launch;
}

static void printArgument(json::OStream &out, const LaunchArgument &arg) {
  out.attribute("name", toJsonString(arg.name));
  out.attribute("role", kRoles[static_cast<unsigned>(arg.role)]);
  out.attribute("offset", arg.offset);
  out.attribute("size", arg.size);
  if (arg.role == LaunchArgument::Role::Output)
    out.attribute("zero_prefill", arg.zeroPrefill);
  if (!arg.isBuffer())
    out.attribute("value", arg.value);
  if (arg.dtype)
    out.attribute("dtype", getName(*arg.dtype));
  if (arg.shape)
    printList(out, "shape", *arg.shape);
  if (!arg.strides.empty())
    printList(out, "strides", arg.strides);
  if (arg.bytes)
    out.attribute("bytes", *arg.bytes);
  if (!arg.file.empty())
    out.attribute("file", toJsonString(arg.file));
  if (arg.rtol)
    out.attribute("rtol", *arg.rtol);
  if (arg.atol)
    out.attribute("atol", *arg.atol);
}

static void printTensorMap(json::OStream &out, const TensorMap &map) {
  out.attribute("argument", map.argument);
  out.attribute("base", map.base);
  out.attribute("element_bytes", map.elementBytes);
  printList(out, "extents", map.extents);
  printList(out, "strides", map.strides);
  printList(out, "box", map.box);
}

void pumice::printLaunchFile(const LaunchFile &launch, raw_ostream &os) {
  json::OStream out(os, 2);
  out.object([&] {
    out.attribute("arch", toJsonString(launch.arch));
    out.attribute("hsaco", toJsonString(launch.hsaco));
    out.attribute("symbol", toJsonString(launch.symbol));
    printList(out, "grid", launch.grid);
    printList(out, "block", launch.block);
    out.attribute("wave_size", launch.waveSize);
    if (launch.anyWaveSize)
      out.attribute("any_wave_size", *launch.anyWaveSize);
    if (launch.perfConfig)
      out.attribute("perf_config", toJsonString(*launch.perfConfig));
    if (launch.ldsBytes)
      out.attribute("lds_bytes", *launch.ldsBytes);
    if (launch.workspaceBytes)
      out.attribute("workspace_bytes", launch.workspaceBytes);
    if (launch.operations)
      out.attribute("operations", *launch.operations);
    out.attribute("dynamic_lds_bytes", launch.dynamicLdsBytes);
    out.attribute("kernarg_bytes", launch.kernargBytes);
    out.attributeArray("args", [&] {
      for (const LaunchArgument &arg : launch.args)
        out.object([&] { printArgument(out, arg); });
    });
    if (!launch.tensorMaps.empty())
      out.attributeArray("tensor_maps", [&] {
        for (const TensorMap &map : launch.tensorMaps)
          out.object([&] { printTensorMap(out, map); });
      });
    if (launch.dynamic)
      out.attributeObject("dynamic",
                          [&] { printSizeRules(*launch.dynamic, out); });
  });
  os << '\n';
}

Error pumice::writeLaunchFile(const LaunchFile &launch, StringRef path) {
  return writeOutputFile(path,
                         [&](raw_ostream &os) { printLaunchFile(launch, os); });
}
