// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice-c/Sizes.h"

#include "LastError.h"
#include "mlir/CAPI/IR.h"
#include "pumice/Driver/Launch.h"
#include "pumice/Support/Error.h"

using namespace pumice;
using llvm::Error;
using llvm::Expected;

struct PumiceSizes {
  LaunchFile file;
};

static int handOver(Expected<LaunchFile> file, PumiceSizes **sizes) {
  if (sizes)
    *sizes = nullptr;
  if (!file)
    return finish(file.takeError());
  if (!sizes)
    return finish(invalid("the place for the sizes is null"));
  *sizes = new PumiceSizes{std::move(*file)};
  return finish(Error::success());
}

int pumiceSizesCreateFromModule(MlirModule module, PumiceSizes **sizes) {
  if (module.ptr)
    for (auto binary : unwrap(module).getOps<tile::BinaryOp>())
      return handOver(describeLaunch(binary), sizes);
  return handOver(invalid("the module is null, or has no compiled kernel; run "
                          "the back-end pipeline first"),
                  sizes);
}

int pumiceSizesCreateFromLaunchFile(const char *launchJson,
                                    PumiceSizes **sizes) {
  return handOver(launchJson ? parseLaunchFile(launchJson)
                             : invalid("the launch file is null"),
                  sizes);
}

void pumiceSizesDestroy(PumiceSizes *sizes) { delete sizes; }

size_t pumiceSizesGetCount(const PumiceSizes *sizes) {
  return sizes && sizes->file.dynamic ? sizes->file.dynamic->sizes.size() : 0;
}

const char *pumiceSizesGetName(const PumiceSizes *sizes, size_t index) {
  return index < pumiceSizesGetCount(sizes)
             ? sizes->file.dynamic->sizes[index].name.c_str()
             : nullptr;
}

static Expected<LaunchFile> bind(const PumiceSizes *sizes,
                                 const int64_t *values, size_t count,
                                 const void *answer) {
  if (!sizes || (count && !values) || !answer)
    return invalid("the sizes, their values or the place for the answer is "
                   "null");
  return bindSizes(sizes->file, {values, count});
}

int pumiceSizesGetGrid(const PumiceSizes *sizes, int64_t *values, size_t count,
                       uint32_t *grid) {
  Expected<LaunchFile> bound = bind(sizes, values, count, grid);
  if (!bound)
    return finish(bound.takeError());
  llvm::copy(getSizes(*bound), values);
  *grid = bound->grid[0];
  return finish(Error::success());
}

int pumiceSizesGetLayout(const PumiceSizes *sizes, const int64_t *values,
                         size_t count, size_t buffer, PumiceLayout *layout) {
  Expected<LaunchFile> bound = bind(sizes, values, count, layout);
  if (!bound)
    return finish(bound.takeError());
  if (!bound->dynamic || buffer >= bound->dynamic->buffers.size())
    return finish(
        invalid("the kernel is static, or has no buffer " + Twine(buffer)));
  std::vector<int64_t> settled = getSizes(*bound);
  const SizeRules::Buffer &rules = bound->dynamic->buffers[buffer];
  auto args = bound->getBuffers();
  *layout = {rules.lengths.size(),
             {},
             {},
             std::next(args.begin(), static_cast<ptrdiff_t>(buffer))
                 ->bytes.value_or(0)};
  for (size_t axis = 0; axis < layout->rank; ++axis) {
    layout->lengths[axis] = rules.lengths[axis].evaluate(settled).value_or(0);
    layout->strides[axis] = rules.strides[axis].evaluate(settled).value_or(0);
  }
  return finish(Error::success());
}
