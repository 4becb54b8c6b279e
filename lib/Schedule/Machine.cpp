// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Schedule/Machine.h"

#include "pumice/Target/Products.h"

using namespace pumice;
using namespace pumice::rock;

FailureOr<Machine> Machine::get(func::FuncOp kernel) {
  FailureOr<Arch> arch = getArch(kernel);
  if (failed(arch))
    return failure();
  // A client whose query failed sends 0.
  auto getCount = [&](StringRef name) -> std::optional<int64_t> {
    constexpr uint64_t kLimit = 1 << 16;
    auto attr = dyn_cast_or_null<IntegerAttr>(getKernelAttr(kernel, name));
    uint64_t count = attr ? attr.getValue().getLimitedValue(kLimit) : 0;
    if (count == 0 || count == kLimit)
      return std::nullopt;
    return count;
  };
  const Target *target = arch->target;
  std::optional<int64_t> cus = getCount(kNumCUsAttr);
  return Machine{target, cus.value_or(target->numCUs),
                 getCount(kNumChipletsAttr).value_or(target->numChiplets),
                 cus.has_value()};
}

int64_t Machine::getNumUnits() const {
  // MIGraphX passes on HIP's multiProcessorCount, which counts workgroup
  // processors on RDNA. People write the CUs of the data sheet instead, and
  // those are more than any card of the chip has workgroup processors.
  int64_t cusPerUnit = target->family.cusPerUnit;
  bool countsUnits = statesCUs && numCUs * cusPerUnit <= target->maxCUs;
  return countsUnits ? numCUs : numCUs / cusPerUnit;
}

static const Target *findTarget(StringRef arch) {
  std::optional<Arch> parsed = llvm::expectedToOptional(parseArch(arch));
  return parsed ? parsed->target : nullptr;
}

void pumice::retarget(func::FuncOp kernel, StringRef arch) {
  Builder builder(kernel.getContext());
  StringRef old = getArchName(kernel);
  std::string resolved = resolveProduct(arch);
  const Target *target = findTarget(resolved);
  kernel->setAttr(kArchAttr, builder.getStringAttr(resolved));
  if (!target)
    return;

  // A 0 also hides a count on the module, or one under its older name.
  auto setCount = [&](StringRef name, int64_t count) {
    if (count != 0 || getKernelAttr(kernel, name))
      kernel->setAttr(name, builder.getI64IntegerAttr(count));
  };
  if (const Product *product = findProduct(arch)) {
    setCount(kNumCUsAttr, product->getNumProcessors());
    setCount(kNumChipletsAttr, product->numChiplets);
  } else if (!old.empty() && findTarget(old) != target) {
    setCount(kNumCUsAttr, 0);
    setCount(kNumChipletsAttr, 0);
  }
}
