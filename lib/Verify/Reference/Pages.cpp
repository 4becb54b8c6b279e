// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The size of a page is found by trying: with the entries of a table far apart,
// each address shows its page and its offset, however it is computed.

#include "pumice/Verify/Reference/Pages.h"

#include "Cache.h"
#include "Evaluator.h"
#include "Uses.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;
using llvm::Error;
using llvm::Expected;

/// The elements between two pages, which hold NaN.
static constexpr int64_t kGap = 16;
/// From a pool to an address that is in no buffer.
static constexpr double kFarAway = 0x1p39;

std::optional<size_t> Pool::find(const Interval &place) const {
  double element = (place.lo - static_cast<double>(address)) * 8 /
                   elementType.getIntOrFloatBitWidth();
  if (!place.isPoint() || element < 0 || element != std::floor(element) ||
      element >= static_cast<double>(values.size()))
    return std::nullopt;
  return static_cast<size_t>(element);
}

/// The nearest 64-bit argument that is a term of the addresses.
static BlockArgument findTable(DerefOp deref) {
  llvm::SetVector<Value> terms;
  terms.insert(deref.getAddresses());
  for (size_t next = 0; next < terms.size(); ++next) {
    if (getShapedType(terms[next]).getElementType().isInteger(64)) {
      Operation *op = terms[next].getDefiningOp();
      if (!op)
        return cast<BlockArgument>(terms[next]);
      if (isa<AddOp, ConcatOp>(op))
        terms.insert_range(op->getOperands());
      else if (op->hasTrait<View>() || isa<GatherOp, ConvertOp>(op))
        terms.insert(op->getOperand(0));
    }
  }
  return {};
}

/// Matches a view of the table plus a literal, perhaps times a splat. Only then
/// may an entry be 0.
static bool allowsNullPages(DerefOp deref) {
  auto getOp = [](Value value) { return Trace(value).throughViews().getOp(); };
  auto isLiteral = [&](Value value) {
    return isa_and_present<LiteralOp>(getOp(value));
  };
  Operation *add = getOp(deref.getAddresses());
  return isa_and_present<AddOp>(add) &&
         llvm::any_of(llvm::seq(2), [&](int side) {
           Value offsets = add->getOperand(1 - side);
           auto product = dyn_cast_if_present<MulOp>(getOp(offsets));
           return !getOp(add->getOperand(side)) &&
                  (isLiteral(offsets) ||
                   (product &&
                    llvm::all_of(product->getOperands(), isLiteral)));
         });
}

namespace {
class PageTable {
public:
  PageTable(func::FuncOp function, MutableArrayRef<NpyArray> arguments,
            BlockArgument table, ArrayRef<DerefOp> readers);

  /// Finds the length of a page.
  Error measure();
  Pool makePool(const Use &use, uint64_t address, uint64_t seed);
  /// Spoils what lies past a kv-cache's length.
  Error spoil(Pool &pool, const KvCaches &caches);

private:
  void setEntries(function_ref<double(int64_t page)> getAddress);
  Expected<SmallVector<Tensor>> evaluateAddresses();

  func::FuncOp function;
  MutableArrayRef<NpyArray> arguments;
  BlockArgument table;
  SmallVector<DerefOp> readers;
  Type element;
  /// Entries that share a place in memory share a page.
  std::vector<int64_t> pageOfEntry;
  int64_t numPages = 0, pageLength = 0, elementBytes;
};
} // namespace

PageTable::PageTable(func::FuncOp function, MutableArrayRef<NpyArray> arguments,
                     BlockArgument table, ArrayRef<DerefOp> derefs)
    : function(function), arguments(arguments), table(table), readers(derefs),
      element(readers[0].getType().getElementType()),
      elementBytes(element.getIntOrFloatBitWidth() / 8) {
  MIXRShapedType type = getShapedType(table);
  llvm::DenseMap<int64_t, int64_t> pages;
  Cursor cursor(type.getShape(), type.getStrides());
  for (int64_t left = type.getNumElements(); left > 0; --left, cursor.advance())
    pageOfEntry.push_back(
        pages.try_emplace(cursor.getOffset(), pages.size()).first->second);
  numPages = pages.size();
}

void PageTable::setEntries(function_ref<double(int64_t page)> getAddress) {
  for (auto [entry, page] : llvm::enumerate(pageOfEntry))
    arguments[table.getArgNumber()].set(entry, getAddress(page));
}

Expected<SmallVector<Tensor>> PageTable::evaluateAddresses() {
  auto addresses = llvm::map_to_vector(
      readers, [](DerefOp deref) -> Value { return deref.getAddresses(); });
  auto tensors = evaluateValues(function, arguments, addresses);
  if (tensors)
    for (Tensor &tensor : *tensors)
      tensor = tensor.toRowMajor();
  return tensors;
}

Error PageTable::measure() {
  constexpr int64_t kApart = 4 * kMaxPageBytes;
  setEntries(
      [](int64_t page) { return static_cast<double>((page + 1) * kApart); });
  Expected<SmallVector<Tensor>> tensors = evaluateAddresses();
  if (!tensors)
    return tensors.takeError();
  for (auto [deref, addresses] : llvm::zip_equal(readers, *tensors)) {
    if (deref.getType().getElementType() != element)
      return at(deref, unsupported("the pages of one table are read as two "
                                   "types; give each type a table of its own"));
    for (int64_t i = 0, end = addresses.size(); i < end; ++i) {
      auto address = static_cast<int64_t>(addresses[i].lo);
      int64_t offset = address % kApart;
      if (!addresses[i].isPoint() || address < 0 ||
          address / kApart > numPages || offset >= kMaxPageBytes ||
          offset % elementBytes != 0)
        return at(deref,
                  unsupported("pages can be made only for addresses that are "
                              "an entry of a table plus whole elements, within "
                              "256 MiB; add a literal of byte offsets"));
      pageLength = std::max(pageLength, offset / elementBytes + 1);
    }
  }
  if (numPages * (pageLength + kGap) > kMaxLiveElements)
    return at(readers[0],
              unsupported("the pages would hold over 2^26 elements; "
                          "run a smaller module of the same form"));
  return Error::success();
}

Pool PageTable::makePool(const Use &use, uint64_t address, uint64_t seed) {
  int64_t step = pageLength + kGap;
  auto type = MIXRShapedType::get({numPages * step}, {1}, element);
  Pool pool{table.getArgNumber(), address, element, makeArray(type, use, seed)};
  if (Format::get(element).hasNaN)
    for (int64_t i = 0; i < numPages * step; ++i)
      if (i % step >= pageLength)
        pool.values.set(i, std::nan(""));

  auto places = llvm::to_vector(llvm::seq(numPages));
  for (int64_t page = 1; page < numPages; ++page)
    std::swap(places[page], places[mix(~seed + page) % (page + 1)]);
  bool hasNulls = numPages > 2 && llvm::all_of(readers, allowsNullPages);
  setEntries([&](int64_t page) {
    if (hasNulls && mix(mix(seed) + page) % 8 == 0)
      return 0.0;
    return static_cast<double>(address + places[page] * step * elementBytes);
  });
  return pool;
}

Error PageTable::spoil(Pool &pool, const KvCaches &caches) {
  Expected<SmallVector<Tensor>> tensors = evaluateAddresses();
  if (!tensors)
    return tensors.takeError();
  std::vector<Reading> readings(pool.values.size());
  for (auto [deref, addresses] : llvm::zip_equal(readers, *tensors)) {
    Tensor origins = mapElements(addresses, [&](const Interval *address) {
      std::optional<size_t> place = pool.find(*address);
      return Interval::point(place ? static_cast<double>(*place + 1) : 0);
    });
    caches.follow(deref, origins, readings);
  }
  if (!Format::get(element).hasNaN)
    return Error::success();
  for (auto [i, reading] : llvm::enumerate(readings))
    if (reading == Reading::PastLength)
      pool.values.set(i, std::nan(""));
  if (caches.returnsScores())
    return Error::success();
  NpyArray &entries = arguments[table.getArgNumber()];
  for (size_t i = 0; i < entries.size(); ++i)
    if (std::optional<size_t> first =
            pool.find(Interval::point(entries.get(i))))
      if (*llvm::max_element(ArrayRef(readings).slice(*first, pageLength)) ==
          Reading::PastLength)
        entries.set(i, entries.get(i) + kFarAway);
  return Error::success();
}

Expected<std::vector<Pool>>
reference::makePools(func::FuncOp function, MutableArrayRef<NpyArray> arguments,
                     uint64_t seed, function_ref<uint64_t(size_t)> getAddress) {
  llvm::MapVector<BlockArgument, SmallVector<DerefOp>> tables;
  for (DerefOp deref : function.getOps<DerefOp>()) {
    BlockArgument table = findTable(deref);
    if (!table)
      return at(deref, unsupported("these addresses come from no table that "
                                   "pages can be made for; add offsets to an "
                                   "argument of 64-bit integers"));
    tables[table].push_back(deref);
  }
  std::vector<Pool> pools;
  if (tables.empty())
    return pools;
  if (Error error = checkEvaluable(function))
    return error;
  llvm::DenseMap<Value, Use> uses = findUses(function);
  KvCaches caches(function, arguments);
  for (auto &[argument, readers] : tables) {
    PageTable table(function, arguments, argument, readers);
    if (Error error = table.measure())
      return error;
    pools.push_back(table.makePool(uses.lookup(readers[0]),
                                   getAddress(pools.size()),
                                   mix(mix(seed) + argument.getArgNumber())));
    if (Error error = table.spoil(pools.back(), caches))
      return error;
  }
  return pools;
}
