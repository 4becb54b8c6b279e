// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Runner/Instance.h"

#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/Npy.h"
#include "pumice/Verify/Reference/Evaluate.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using llvm::Error;
using llvm::Expected;

/// Other faults of the arrays are left to those who convert them.
static Error readSizes(const LaunchFile &launch, ArrayRef<std::string> paths,
                       std::vector<NamedSize> &sizes) {
  bool isWhole = !paths.empty() && paths.size() < launch.args.size() &&
                 launch.args[paths.size()].role != LaunchArgument::Role::Input;
  for (auto [path, arg, buffer] :
       zip(paths, launch.args, launch.dynamic->buffers)) {
    Expected<NpyArray> array = readNpy(path);
    if (!array)
      return array.takeError();
    isWhole &= array->shape.size() == buffer.lengths.size();
    if (array->shape.size() == buffer.lengths.size())
      for (auto [axis, length] : enumerate(array->shape))
        sizes.push_back({llvm::formatv("{0}_length{1}", arg.name, axis), length,
                         llvm::formatv("axis {0} of {1}", axis, path)});
  }
  // With real data, a typical length would be a guess at the result's shape.
  for (const SizeRules::Size &size : launch.dynamic->sizes)
    if (isWhole && !size.packed && none_of(sizes, [&](const NamedSize &given) {
          return getSizeName(launch, given.name) == size.name;
        }))
      return invalid(llvm::formatv(
          "no array shows the size '{0}'; add --size {0}=N, or give it and an "
          "argument's length one name in rock.size_hints",
          size.name));
  return Error::success();
}

/// The reference knows neither a `?` nor an iota.
static bool needsTwin(func::FuncOp function) {
  auto isDynamic = [](Type type) {
    return !cast<migraphx::MIXRShapedType>(type).isStatic();
  };
  return all_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                         function.getResultTypes()),
                llvm::IsaPred<migraphx::MIXRShapedType>) &&
         function.getNumResults() &&
         (any_of(function.getArgumentTypes(), isDynamic) ||
          any_of(function.getOps(), [&](Operation &op) {
            return isa<migraphx::IotaOp>(op) ||
                   any_of(op.getResultTypes(), isDynamic);
          }));
}

Expected<Instance> Instance::get(ModuleOp module, const LaunchFile &launch,
                                 ArrayRef<std::string> sizes,
                                 ArrayRef<std::string> inputs) {
  Expected<std::vector<NamedSize>> values = parseSizes(sizes);
  if (!values)
    return values.takeError();
  if (launch.dynamic)
    if (Error error = readSizes(launch, inputs, *values))
      return error;
  Instance instance;
  if (Error error = bindNamedSizes(launch, *values).moveInto(instance.launch))
    return error;

  auto original = module.lookupSymbol<func::FuncOp>(launch.symbol);
  if (original && needsTwin(original)) {
    MutedDiagnostics muted(module.getContext());
    auto twin = migraphx::specialize(original, getSizes(instance.launch));
    if (failed(twin)) {
      FailureInfo failure = muted.getError();
      return llvm::make_error<Failure>(failure.kind, failure.text);
    }
    instance.module = std::move(*twin);
    module = *instance.module;
  }
  if (Error error = reference::getFunction(module).moveInto(instance.function))
    return error;
  return instance;
}
