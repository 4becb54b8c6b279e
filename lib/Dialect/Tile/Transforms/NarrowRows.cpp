// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A trip takes 8 bytes from each row of scales, but the cache fetches 128 and
// has lost them by the next trip. That is as much traffic as the operands make.
// So the trips go in groups, and a load takes a part of the rows for a whole
// group. With groups of two, these are the loads that fetch each tile:
//
//     trip        0  1  2  3
//     upper rows  0  0  2  2
//     lower rows  1  1  3  3
//
// Every load has the shape that it had, and the loop needs no branch. LDS holds
// the group that is being multiplied, and the next.

#include "NarrowRows.h"

#include "Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"
#include "pumice/Algebra/WaveSplit.h"

using namespace pumice;
using namespace pumice::tile;

static constexpr int64_t kGroup = kNarrowRowTrips;

namespace {
class RowPipeliner {
public:
  RowPipeliner(scf::ForOp &loop, LoadOp load, LdsStoreOp store, LdsLoadOp read,
               unsigned tripSymbol);

  void run();

private:
  IndexExpr getRow(const IndexExpr &number) const {
    return number.mod(kGroup) * (shape[rowDim] / kGroup) +
           IndexExpr::variable(rowDim, shape[rowDim]).floorDiv(kGroup);
  }
  IndexExpr getTripInGroup() const {
    return IndexExpr::variable(rowDim, shape[rowDim]).mod(kGroup);
  }
  IndexExpr getTrip(unsigned variable, Value trip) const {
    return trip == loop.getInductionVar() ? IndexExpr::variable(variable, trips)
                                          : 0;
  }
  IndexValueMap getPlace(const IndexExpr &row, const IndexExpr &inGroup,
                         Value trip) const;
  Value emitLoad(Value trip, int64_t ahead);
  void emitStore(Value tile, Value trip, int64_t ahead, Value group);

  scf::ForOp &loop;
  LoadOp load;
  LdsStoreOp store;
  LdsLoadOp read;
  ArrayRef<int64_t> shape;
  unsigned rowDim, tripVariable;
  int64_t trips;
  IRRewriter rewriter;
  Value buffer;
};
} // namespace

RowPipeliner::RowPipeliner(scf::ForOp &loop, LoadOp load, LdsStoreOp store,
                           LdsLoadOp read, unsigned tripSymbol)
    : loop(loop), load(load), store(store), read(read), shape(getShape(load)),
      rowDim(llvm::max_element(shape) - shape.begin()),
      tripVariable(shape.size() + tripSymbol),
      trips(load.getMap().getValue().extents[tripVariable]), rewriter(loop) {}

/// In LDS the elements are in the reader's order: by register, and by lane.
IndexValueMap RowPipeliner::getPlace(const IndexExpr &row,
                                     const IndexExpr &inGroup,
                                     Value trip) const {
  constexpr unsigned kVectorBits = 4;
  const LinearLayout &layout = *getLayout(read->getResult(0));
  IndexValueMap place = IndexValueMap::getIdentity(layout.shape);
  SmallVector<IndexExpr> coordinates = getVariables(shape);
  coordinates[rowDim] = row;
  IndexExpr element = place.map.index.substitute(coordinates);

  Bases order(ArrayRef(layout.registers).take_front(kVectorBits));
  order.append(layout.lanes);
  llvm::erase(order, Bits(0));
  order.append(splitBits(layout.shape.getAllBits() & ~getSupport(order)));
  int64_t block = int64_t(1) << order.size();
  place.map.index =
      element.floorDiv(block) * block + inGroup * layout.shape.getNumElements();
  for (auto [position, bit] : enumerate(order))
    place.map.index =
        place.map.index + element.floorDiv(bit).mod(2) * (1 << position);
  place.map.extents.push_back(trips);
  place.symbols.push_back(trip);
  return place.compact();
}

Value RowPipeliner::emitLoad(Value trip, int64_t ahead) {
  IndexValueMap source = IndexValueMap::get(load);
  source.symbols[tripVariable - shape.size()] = trip;
  IndexExpr number = getTrip(tripVariable, trip) + ahead;
  SmallVector<IndexExpr> values = getVariables(source.map.extents);
  values[rowDim] = getRow(number);
  values[tripVariable] = number.floorDiv(kGroup) * kGroup + getTripInGroup();
  source.map = source.map.substitute(values);
  source.map.validity.add(Bound::within(values[tripVariable], trips));
  auto clone = cast<LoadOp>(rewriter.clone(*load));
  source.assignTo(clone);
  return clone;
}

void RowPipeliner::emitStore(Value tile, Value trip, int64_t ahead,
                             Value group) {
  IndexValueMap place = getPlace(getRow(getTrip(shape.size(), trip) + ahead),
                                 getTripInGroup(), trip);
  tile = rewriter.createOrFold<arith::BitcastOp>(
      store.getLoc(), store.getValue().getType(), tile);
  LdsStoreOp::create(rewriter, store.getLoc(), tile, buffer,
                     place.getAttr(store.getContext()), place.symbols, group,
                     ahead / kGroup);
}

void RowPipeliner::run() {
  LdsType type = store.getBuffer().getType();
  buffer =
      LdsAllocOp::create(rewriter, store.getLoc(),
                         rewriter.getType<LdsType>(2, kGroup * type.getSize(),
                                                   type.getElementType()),
                         nullptr, nullptr);
  Value first = loop.getLowerBound();
  SmallVector<Value> tiles;
  for (int64_t ahead = 0; ahead <= kGroup; ++ahead)
    tiles.push_back(emitLoad(first, ahead));
  for (int64_t ahead = 0; ahead < kGroup; ++ahead)
    emitStore(tiles[ahead], first, ahead, nullptr);

  loop = cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, tiles.back(), /*replaceInitOperandUsesInLoop=*/false,
      [](OpBuilder &, Location, ArrayRef<BlockArgument> arguments) {
        return SmallVector<Value>(arguments);
      }));
  Value trip = loop.getInductionVar();
  rewriter.setInsertionPointToStart(loop.getBody());
  IndexValueMap number{
      {{trips}, 0, IndexExpr::variable(0, trips).floorDiv(kGroup), {}}, {trip}};
  Value group = IndexOp::create(rewriter, store.getLoc(), rewriter.getI32Type(),
                                number.getAttr(store.getContext()), trip);
  emitStore(loop.getRegionIterArgs().back(), trip, kGroup, group);
  loop.getBody()->getTerminator()->setOperand(loop.getNumResults() - 1,
                                              emitLoad(trip, kGroup + 1));

  read.getBufferMutable().set(buffer);
  read.getTripMutable().assign(group);
  getPlace(IndexExpr::variable(rowDim, shape[rowDim]),
           IndexExpr::variable(shape.size(), trips).mod(kGroup), trip)
      .assignTo(read);
  store.erase();
}

static bool isOnlyScales(Value tile) {
  return all_of(tile.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    return isa<arith::BitcastOp>(user)
               ? isOnlyScales(user->getResult(0))
               : isa<DotOp>(user) && use.getOperandNumber() > 2;
  });
}

void tile::pipelineNarrowRows(scf::ForOp &loop, LdsStoreOp store) {
  auto bitcast = store.getValue().getDefiningOp<arith::BitcastOp>();
  auto load =
      (bitcast ? bitcast.getIn() : store.getValue()).getDefiningOp<LoadOp>();
  Value buffer = store.getBuffer();
  if (!load || !readsConstantMemory(load) || !getLayout(load) ||
      loop.isDefinedOutsideOfLoop(buffer) || buffer.getNumUses() != 2)
    return;
  auto read = dyn_cast<LdsLoadOp>(
      *find_if(buffer.getUsers(), [&](Operation *op) { return op != store; }));
  IndexMap whole = IndexValueMap::getIdentity(getLayout(load)->shape).map;
  if (!read || !getLayout(read) || read->getParentOp() != loop ||
      read->isBeforeInBlock(store) || store.getMap().getValue() != whole ||
      read.getMap().getValue() != whole || !isOnlyScales(read))
    return;

  const IndexMap &map = load.getMap().getValue();
  unsigned tripSymbol = find(load.getSymbols(), loop.getInductionVar()) -
                        load.getSymbols().begin();
  if (tripSymbol == load.getSymbols().size() ||
      count_if(load.getSymbols(), [&](Value symbol) {
        return !loop.isDefinedOutsideOfLoop(symbol);
      }) != 1)
    return;
  int64_t trips = map.extents[map.numDims + tripSymbol];
  int64_t step = map.index.getCoefficient(map.numDims + tripSymbol);
  if (step > 0 && step <= kMostBytesOfNarrowRow && trips > kGroup &&
      loop.getStaticTripCount() == trips &&
      getConstantIntValue(loop.getLowerBound()) == 0 &&
      *llvm::max_element(map.getShape()) % kGroup == 0)
    RowPipeliner(loop, load, store, read, tripSymbol).run();
}
