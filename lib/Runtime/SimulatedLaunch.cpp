// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/SimulatedLaunch.h"

#include "pumice/Support/Cursor.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/MemoryBudget.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace llvm;
using namespace pumice;

using Role = LaunchArgument::Role;

/// Far more than a device takes; it bounds what a launch file can ask for.
static constexpr uint64_t kMaxScalarOffset = 1 << 20;

static sim::Buffer describeBuffer(const LaunchArgument &arg) {
  sim::Buffer buffer;
  buffer.name = arg.name;
  buffer.kernargOffset = arg.offset;
  if (arg.role != Role::Output)
    return buffer;
  buffer.role = sim::Buffer::Role::Output;
  buffer.isPrefilled = arg.zeroPrefill;
  if (arg.dtype && arg.shape)
    buffer.writable = {getByteSize(*arg.dtype), *arg.shape, arg.getStrides()};
  return buffer;
}

sim::Launch pumice::describeLaunch(const LaunchFile &file,
                                   ArrayRef<uint8_t> codeObject) {
  sim::Launch launch;
  launch.codeObject = codeObject;
  launch.symbol = file.symbol;
  launch.arch = file.arch;
  launch.grid = file.grid;
  launch.block = file.block;
  launch.waveSize = file.waveSize;
  launch.dynamicLdsBytes = file.dynamicLdsBytes;
  launch.operations = file.operations;
  for (const LaunchArgument &arg : file.args) {
    if (arg.isBuffer()) {
      launch.buffers.push_back(describeBuffer(arg));
    } else if (arg.offset < kMaxScalarOffset) {
      size_t size = std::min<size_t>(arg.size, sizeof(arg.value));
      launch.kernarg.resize(std::max(launch.kernarg.size(), arg.offset + size));
      std::memcpy(launch.kernarg.data() + arg.offset, &arg.value, size);
    }
  }
  return launch;
}

std::vector<uint8_t> pumice::makeSyntheticData(const LaunchArgument &arg) {
  constexpr size_t kElements = 16381;
  // As f32 or bf16, pairs of these are ordinary numbers too.
  DataType type = arg.dtype.value_or(DataType::Float16);
  size_t width = getByteSize(type);
  std::vector<uint8_t> pattern(kElements * width);
  if (arg.role == Role::Output)
    return pattern;
  std::minstd_rand random(arg.offset + 1);
  for (size_t i = 0; i < kElements; ++i) {
    double unit = double(random()) / std::minstd_rand::max();
    // A wide integer may be a length, which then should mask nothing.
    double value = isFloat(type) ? 2 * unit - 1
                   : width >= 4  ? 0x1p20 * (1 + unit)
                                 : std::floor(128 * unit);
    storeElement(type, value, &pattern[i * width]);
  }
  return pattern;
}

/// Calls `visit` with the index of each element and its offset in bytes.
static void forEachElement(const LaunchArgument &arg, size_t width,
                           function_ref<void(size_t, size_t)> visit) {
  std::vector<int64_t> shape = arg.shape.value_or(std::vector<int64_t>());
  std::vector<int64_t> strides = arg.getStrides();
  if (is_contained(shape, 0))
    return;
  Cursor cursor(shape, strides);
  for (int64_t index = 0, size = product_of(shape); index < size;
       ++index, cursor.advance())
    visit(index, cursor.getOffset() * width);
}

namespace {
/// The host's side of one buffer.
struct HostBuffer {
  LaunchArgument arg;
  /// An input's data, or an output's expected value.
  std::optional<NpyArray> array;
  /// Set unless the buffer is synthetic.
  std::optional<DataType> type;
  sim::LazyMemory memory;
  std::vector<uint8_t> pattern;

  Error readArray(StringRef path);
  Error allocate(bool mustBeReal, sim::Buffer &buffer, MemoryBudget &budget);
  void fill(DataType stored);
  NpyArray read(DataType stored) const;
};
} // namespace

/// The array also supplies the type and shape, if the launch file has none.
Error HostBuffer::readArray(StringRef path) {
  Expected<NpyArray> file = readNpy(path);
  if (!file)
    return file.takeError();
  DataType stored = arg.dtype.value_or(file->type);
  if (file->isUntyped) {
    if (getByteSize(stored) != 1 || !isFloat(stored))
      return invalid("'" + path +
                     "' holds untyped bytes, which need an 8-bit " +
                     "float as 'dtype'; or save it after astype('float32')");
    if (!(file = widenBits(*file, stored)))
      return file.takeError();
  }
  std::vector<int64_t> shape = arg.shape.value_or(file->shape);
  if (file->shape.empty() && all_of(shape, [](int64_t n) { return n == 1; }))
    file->shape = shape;
  if (file->type != getNpyType(stored) || file->shape != shape)
    return invalid("'" + path + "' holds " + getName(file->type) + " " +
                   formatShape(file->shape) + ", but the launch file needs " +
                   getName(getNpyType(stored)) + " " + formatShape(shape));
  arg.dtype = stored;
  arg.shape = shape;
  LaunchArgument unsized = arg;
  unsized.bytes.reset();
  if (arg.bytes && arg.bytes < unsized.getBufferBytes())
    return invalid("'" + path + "' does not fit in the " + Twine(*arg.bytes) +
                   " bytes that the launch file gives it");
  array = std::move(*file);
  return Error::success();
}

void HostBuffer::fill(DataType stored) {
  size_t width = getByteSize(stored);
  forEachElement(arg, width, [&](size_t index, size_t offset) {
    uint8_t *to = memory.getBytes().data() + offset;
    const uint8_t *from =
        array ? &array->bytes[index * getByteSize(array->type)] : nullptr;
    if (arg.role == Role::Input && stored == array->type)
      std::memcpy(to, from, width);
    else if (arg.role == Role::Input)
      storeElement(stored, array->get(index), to);
    // An output starts at a value that cannot pass for the expected one.
    else if (isFloat(stored))
      storeElement(stored, array && std::isnan(array->get(index)) ? 1 : NAN,
                   to);
    else
      for (size_t i = 0; i < width; ++i)
        to[i] = (from ? from[i] : 0) ^ 0xa5;
  });
}

Error HostBuffer::allocate(bool mustBeReal, sim::Buffer &buffer,
                           MemoryBudget &budget) {
  buffer = describeBuffer(arg);
  std::optional<uint64_t> size = arg.getBufferBytes();
  if (!array && !mustBeReal) {
    pattern = makeSyntheticData(arg);
    buffer.bytes = pattern;
    // With no size to check against, any offset will do.
    buffer.syntheticSize = size.value_or(sim::Buffer::kUnknownSize);
    return Error::success();
  }
  if (!arg.dtype || !arg.shape || !size)
    return invalid("it needs a 'dtype' and a 'shape' to be saved");
  if (Error error = budget.addArray(getNpyType(*arg.dtype), *arg.shape);
      error || (error = budget.addBuffer(*size, 8 * getByteSize(*arg.dtype),
                                         *arg.shape, arg.getStrides())))
    return unsupported(toString(std::move(error)) +
                       "; to model speed, give no 'file' and use --sample");
  if (Error error = sim::LazyMemory::allocate(*size).moveInto(memory))
    return error;
  buffer.bytes = memory.getBytes();
  type = arg.dtype;
  if (arg.role == Role::Input || !arg.zeroPrefill)
    fill(*arg.dtype);
  return Error::success();
}

NpyArray HostBuffer::read(DataType stored) const {
  NpyArray values = NpyArray::zeros(getNpyType(stored),
                                    arg.shape.value_or(std::vector<int64_t>()));
  size_t width = getByteSize(stored);
  forEachElement(arg, width, [&](size_t index, size_t offset) {
    const uint8_t *from = memory.getBytes().data() + offset;
    if (stored == values.type)
      std::memcpy(&values.bytes[index * width], from, width);
    else
      values.set(index, loadElement(stored, from));
  });
  return values;
}

static std::string describeElement(size_t index, ArrayRef<int64_t> shape) {
  Cursor cursor(shape, shape, static_cast<int64_t>(index));
  return "element " + formatShape(cursor.getIndex());
}

static OutputCheck compare(const LaunchArgument &arg, const NpyArray &values,
                           const NpyArray &expected) {
  OutputCheck check;
  check.name = arg.name;
  check.elements = expected.size();
  size_t width = getByteSize(values.type);
  bool areFloats = isFloat(values.type);
  for (size_t index = 0; index < values.size(); ++index) {
    if (!std::memcmp(&values.bytes[index * width],
                     &expected.bytes[index * width], width))
      continue;
    double got = values.get(index), wanted = expected.get(index);
    if (areFloats && (got == wanted || (std::isnan(got) && std::isnan(wanted))))
      continue;
    // Integers that differ may be too wide for a double to tell apart.
    double error = std::max(std::abs(got - wanted), areFloats ? 0.0 : 1.0);
    double allowed =
        arg.atol.value_or(0) + arg.rtol.value_or(0) * std::abs(wanted);
    check.largestError = std::fmax(check.largestError, error);
    if ((!std::isfinite(error) || error > allowed) && check.mismatches++ == 0)
      raw_string_ostream(check.firstMismatch)
          << describeElement(index, values.shape)
          << format(" is %.9g, not %.9g", got, wanted);
  }
  return check;
}

static std::string resolve(StringRef launchPath, StringRef path) {
  if (sys::path::is_absolute(path))
    return path.str();
  SmallString<128> full = sys::path::parent_path(launchPath);
  sys::path::append(full, path);
  // Only the command line can name standard input.
  return full == "-" ? "./-" : full.str().str();
}

/// Data files are found beside `path`; without one, all data is synthetic.
static Expected<LaunchResult> run(const LaunchFile &file,
                                  ArrayRef<uint8_t> codeObject,
                                  std::optional<StringRef> path,
                                  const sim::Options &options,
                                  bool keepOutputs) {
  if (!file.grid[0])
    return invalid("at these sizes the results are empty, and no workgroup "
                   "runs; give others");
  sim::Launch launch = describeLaunch(file, codeObject);
  std::vector<HostBuffer> hosts;
  for (const LaunchArgument &arg : file.args)
    if (arg.isBuffer())
      hosts.emplace_back().arg = arg;
  MemoryBudget budget;
  for (auto [host, buffer] : zip(hosts, launch.buffers)) {
    Error error = path && !host.arg.file.empty()
                      ? host.readArray(resolve(*path, host.arg.file))
                      : Error::success();
    bool isKept = keepOutputs && host.arg.role == Role::Output;
    if (error || (error = host.allocate(isKept, buffer, budget)))
      return withPlace("argument '" + host.arg.name + "'", std::move(error));
  }

  Expected<sim::Stats> stats = sim::simulate(launch, options);
  if (!stats)
    return stats.takeError();
  LaunchResult result = {std::move(*stats), {}, {}, {}};
  if (options.sample || !options.workgroups.empty())
    return result;
  for (const HostBuffer &host : hosts) {
    if (host.arg.role != Role::Output || !host.type)
      continue;
    NpyArray values = host.read(*host.type);
    if (host.array)
      result.checks.push_back(compare(host.arg, values, *host.array));
    if (keepOutputs)
      result.outputs.emplace_back(host.arg.name, std::move(values));
  }
  return result;
}

Expected<sim::Stats> pumice::sampleLaunch(const LaunchFile &file,
                                          ArrayRef<uint8_t> codeObject,
                                          sim::Options options) {
  options.sample = true;
  Expected<LaunchResult> result =
      run(file, codeObject, std::nullopt, options, /*keepOutputs=*/false);
  if (!result)
    return result.takeError();
  return std::move(result->stats);
}

Expected<LaunchResult> pumice::runLaunchFile(StringRef path,
                                             const sim::Options &options,
                                             bool keepOutputs,
                                             ArrayRef<std::string> sizes) {
  Expected<LaunchFile> file = readLaunchFile(path);
  if (!file)
    return file.takeError();
  if (!(file = bindNamedSizes(*file, sizes)))
    return withPlace(path, file.takeError());
  std::string codePath = resolve(path, file->hsaco);
  auto code = readInputFile(codePath, "code object", /*maxMiB=*/512);
  if (!code)
    return withPlace(path, code.takeError());
  Expected<LaunchResult> result =
      run(*file, arrayRefFromStringRef((*code)->getBuffer()), path, options,
          keepOutputs);
  if (!result)
    return withPlace(path, result.takeError());
  result->filesRead = {path.str(), codePath};
  for (const LaunchArgument &arg : file->args)
    if (!arg.file.empty())
      result->filesRead.push_back(resolve(path, arg.file));
  return result;
}
