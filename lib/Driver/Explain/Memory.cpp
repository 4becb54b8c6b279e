// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "pumice/Algebra/ThreadMap.h"
#include "pumice/Dialect/Tile/Transforms/LdsPlan.h"
#include "pumice/Dialect/Tile/Transforms/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace pumice;
using namespace pumice::tile;
using llvm::formatv;

static TensorAccess describeVectors(StringRef verb, Value tile,
                                    const IndexMap &map, const Target &target) {
  unsigned bits = getElementBits(tile);
  std::vector<ThreadMap::Vector> vectors =
      ThreadMap(map, *getLayout(tile))
          .getVectors(kWidestAccessBytes * 8 / bits,
                      std::max(target.family.pointerAlignment * 8 / bits, 1U));
  int64_t bytes = 0, count = std::max<int64_t>(std::ssize(vectors), 1);
  for (const ThreadMap::Vector &vector : vectors)
    bytes += llvm::divideCeil(vector.size * bits, 8);
  return {0,
          formatv("{0} in tiles of {1}: each lane moves {2}, in {3}", verb,
                  describeTile(tile), countOf(bytes, "byte"),
                  countOf(count, "instruction")),
          bytes >= kWidestAccessBytes &&
              2 * bytes < count * kWidestAccessBytes};
}

/// The buffer of `op`, and what it does there; null if it is no such access.
static std::pair<Value, TensorAccess> describeAccess(Operation *op,
                                                     const Target &target) {
  if (auto load = dyn_cast<LoadOp>(op); load && getLayout(load))
    return {load.getBuffer(),
            describeVectors("read", load, load.getMap().getValue(), target)};
  if (auto store = dyn_cast<StoreOp>(op);
      store && !store.getAccumulate() && getLayout(store.getValue()))
    return {store.getBuffer(),
            describeVectors("written", store.getValue(),
                            store.getMap().getValue(), target)};
  if (auto store = dyn_cast<StoreOp>(op); store && store.getAccumulate())
    return {store.getBuffer(), {0, "added to atomically"}};
  if (auto gather = dyn_cast<GatherOp>(op))
    return {gather.getBuffer(),
            {0, "gathered in tiles of " + describeTile(gather)}};
  if (auto copy = dyn_cast<CopyOp>(op))
    return {copy.getSource(), {0, "copied straight to LDS"}};
  if (auto copy = dyn_cast<BulkCopyOp>(op))
    return {copy.getSource(), {0, "copied to LDS by the copy engine"}};
  return {};
}

std::vector<TensorAccess> pumice::findAccesses(func::FuncOp kernel,
                                               const Target &target) {
  // A pipelined loop has each of its loads several times.
  std::map<std::pair<unsigned, std::string>, TensorAccess> accesses;
  kernel.walk([&](Operation *op) {
    auto [buffer, access] = describeAccess(op, target);
    if (auto resource = buffer ? buffer.getDefiningOp<BufferRsrcOp>() : nullptr)
      buffer = resource.getBuffer();
    if (auto argument = dyn_cast_or_null<BlockArgument>(buffer)) {
      access.buffer = argument.getArgNumber();
      accesses.try_emplace({access.buffer, access.text}, access);
    }
  });
  auto values = llvm::make_second_range(accesses);
  return {values.begin(), values.end()};
}

void pumice::describeLds(func::FuncOp kernel, const Places &places,
                         Explanation &explanation) {
  LdsPlan plan = LdsPlan::get(kernel);
  explanation.ldsBytes = plan.bytes;
  double numOps = 1;
  kernel.walk([&](Operation *) { ++numOps; });
  stable_sort(plan.buffers,
              [](const auto &a, const auto &b) { return a.first < b.first; });
  for (LdsPlan::Buffer &planned : plan.buffers) {
    LdsType type = planned.alloc.getType();
    Explanation::LdsBuffer &buffer = explanation.buffers.emplace_back();
    buffer.place = places.get(planned.alloc.getLoc());
    buffer.offset = planned.offset;
    buffer.bytes = planned.bytes;
    buffer.begin = std::min(planned.first, planned.last) / numOps;
    buffer.end = (planned.last + 1) / numOps;
    buffer.elementBits = type.getElementType().getIntOrFloatBitWidth();
    if (std::optional<ArrayRef<int32_t>> swizzle = planned.alloc.getSwizzle())
      buffer.swizzle.assign(swizzle->begin(), swizzle->end());
    llvm::raw_string_ostream os(buffer.text);
    if (type.getStages() > 1)
      os << type.getStages() << " stages of ";
    os << type.getSize() << ' ' << type.getElementType();
    kernel.walk([&](LdsLoadOp load) {
      if (load.getBuffer() == planned.alloc.getResult() && !buffer.map)
        buffer.map = load.getMap().getValue();
    });
  }
}
