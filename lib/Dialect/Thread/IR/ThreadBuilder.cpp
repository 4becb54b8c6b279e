// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Thread/IR/ThreadBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace pumice;
using namespace pumice::thread;

std::optional<int64_t> thread::getConstant(Value value) {
  if (auto constant = value.getDefiningOp<LLVM::ConstantOp>())
    if (auto number = dyn_cast<IntegerAttr>(constant.getValue()))
      return number.getValue().getSExtValue();
  return std::nullopt;
}

unsigned thread::getBitWidth(Type type) {
  if (auto tuple = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::sum_of(map_range(tuple.getBody(), getBitWidth));
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * vector.getElementTypeBitWidth();
  return type.getIntOrFloatBitWidth();
}

ThreadBuilder::ThreadBuilder(Block *entry, Location loc)
    : OpBuilder(loc.getContext()), loc(loc),
      workName(getStringAttr(kWorkAttr)) {
  enter(entry);
}

void ThreadBuilder::enter(Block *block) {
  bool isLoop = isa<scf::ForOp>(block->getParentOp());
  unsigned floor = isLoop ? levels.back().floor : levels.size();
  levels.push_back({block, floor, DenseMap<Key, Value, KeyInfo>()});
  setInsertionPointToEnd(block);
}

void ThreadBuilder::leave() {
  levels.pop_back();
  setInsertionPointToEnd(levels.back().block);
}

unsigned ThreadBuilder::getDepth(Value value) const {
  unsigned depth = levels.size() - 1;
  for (Block *block = value.getParentBlock(); levels[depth].block != block;)
    --depth;
  return depth;
}

Value ThreadBuilder::findOrCreate(const Key &key, unsigned depth,
                                  function_ref<Operation *()> create) {
  unsigned innermost = levels.size() - 1;
  unsigned home = isPinned ? innermost : std::max(depth, levels.back().floor);
  for (unsigned level = isPinned ? home : depth; level < home; ++level)
    if (Value known = levels[level].values.lookup(key))
      return known;
  Value &value = levels[home].values[key];
  if (!value) {
    InsertionGuard guard(*this);
    if (home < innermost)
      setInsertionPoint(levels[home + 1].block->getParentOp());
    value = create()->getResult(0);
  }
  return value;
}

Value ThreadBuilder::constant(TypedAttr value) {
  Value &known = levels[0].values[{nullptr, value.getAsOpaquePointer()}];
  if (!known) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(levels[0].block);
    known = LLVM::ConstantOp::create(*this, loc, value.getType(), value);
  }
  return known;
}

Value ThreadBuilder::integer(int64_t value, Type type) {
  return constant(
      getIntegerAttr(type, APInt(type.getIntOrFloatBitWidth(), value,
                                 /*isSigned=*/true, /*implicitTrunc=*/true)));
}

Value ThreadBuilder::zero(Type type) { return constant(getZeroAttr(type)); }

Value ThreadBuilder::poison(Type type) { return pure<LLVM::PoisonOp>(type); }

Operation *ThreadBuilder::call(const Twine &name, Type type,
                               ArrayRef<Value> args) {
  StringAttr symbol = getStringAttr("llvm." + name);
  return type ? LLVM::CallIntrinsicOp::create(*this, loc, type, symbol, args)
              : LLVM::CallIntrinsicOp::create(*this, loc, symbol, args);
}

Value ThreadBuilder::intrinsic(StringRef name, Type type,
                               ArrayRef<Value> args) {
  Key key{getStringAttr(name).getAsOpaquePointer(), type.getAsOpaquePointer()};
  unsigned depth = 0;
  for (Value arg : args)
    describe(key, depth, arg);
  return findOrCreate(key, depth, [&] { return call(name, type, args); });
}

Operation *ThreadBuilder::guard(Value condition, WorkAttr work, Type type,
                                function_ref<Operation *()> body) {
  if (!condition)
    return record(body(), work);
  auto branch = scf::IfOp::create(
      *this, loc, type ? TypeRange(type) : TypeRange(), condition,
      /*addThenBlock=*/true, /*addElseBlock=*/type != nullptr);
  enter(branch.thenBlock());
  Operation *op = record(body(), work);
  scf::YieldOp::create(*this, loc,
                       op->getResults().take_front(type != nullptr));
  leave();
  if (type) {
    enter(branch.elseBlock());
    scf::YieldOp::create(*this, loc, zero(type));
    leave();
  }
  return record(branch, work);
}

Value ThreadBuilder::add(Value a, Value b) {
  std::optional<int64_t> x = getConstant(a), y = getConstant(b);
  if (x && y)
    return integer(static_cast<int64_t>(uint64_t(*x) + uint64_t(*y)),
                   a.getType());
  if (x == 0 || y == 0)
    return x == 0 ? b : a;
  return x ? binary<LLVM::AddOp>(b, a) : binary<LLVM::AddOp>(a, b);
}

Value ThreadBuilder::multiply(Value a, int64_t factor) {
  if (std::optional<int64_t> x = getConstant(a))
    return integer(static_cast<int64_t>(uint64_t(*x) * factor), a.getType());
  if (factor > 0 && llvm::isPowerOf2_64(factor) &&
      llvm::Log2_64(factor) < getBitWidth(a.getType()))
    return shift(a, static_cast<int>(llvm::Log2_64(factor)));
  return binary<LLVM::MulOp>(a, integer(factor, a.getType()));
}

Value ThreadBuilder::shift(Value a, int amount) {
  if (amount == 0 || getConstant(a) == 0)
    return a;
  return amount > 0 ? binary<LLVM::ShlOp>(a, integer(amount, a.getType()))
                    : binary<LLVM::LShrOp>(a, integer(-amount, a.getType()));
}

Value ThreadBuilder::mask(Value a, uint64_t bits) {
  if (std::optional<int64_t> x = getConstant(a))
    return integer(static_cast<int64_t>(*x & bits), a.getType());
  return binary<LLVM::AndOp>(a,
                             integer(static_cast<int64_t>(bits), a.getType()));
}

Value ThreadBuilder::compare(LLVM::ICmpPredicate predicate, Value a,
                             int64_t b) {
  return pure<LLVM::ICmpOp>(getI1Type(), predicate, a, integer(b, a.getType()));
}

Value ThreadBuilder::select(Value condition, Value a, Value b) {
  if (std::optional<int64_t> known = getConstant(condition))
    return *known ? a : b;
  return a == b ? a : pure<LLVM::SelectOp>(a.getType(), condition, a, b);
}

Value ThreadBuilder::bitcast(Value value, Type type) {
  if (auto cast = value.getDefiningOp<LLVM::BitcastOp>())
    value = cast.getArg();
  if (value.getType() == type)
    return value;
  return getConstant(value) == 0 ? zero(type)
                                 : pure<LLVM::BitcastOp>(type, value);
}

Value ThreadBuilder::resize(Value value, unsigned bits) {
  unsigned from = getBitWidth(value.getType());
  Type type = getIntegerType(bits);
  if (from == bits)
    return value;
  if (std::optional<int64_t> known = getConstant(value))
    return integer(
        static_cast<int64_t>(*known & llvm::maskTrailingOnes<uint64_t>(from)),
        type);
  return bits < from ? pure<LLVM::TruncOp>(type, value)
                     : pure<LLVM::ZExtOp>(type, value);
}

Value ThreadBuilder::offsetPointer(Value pointer, Value bytes) {
  if (getConstant(bytes) == 0)
    return pointer;
  return pure<LLVM::GEPOp>(pointer.getType(), Type(getI8Type()), pointer,
                           bytes);
}

Value ThreadBuilder::extract(Value vector, unsigned index) {
  // Taking from a joined vector must not wait for its other elements.
  while (auto insert = vector.getDefiningOp<LLVM::InsertElementOp>()) {
    if (getConstant(insert.getPosition()) == index)
      return insert.getValue();
    vector = insert.getVector();
  }
  return pure<LLVM::ExtractElementOp>(
      cast<VectorType>(vector.getType()).getElementType(), vector, i32(index));
}

Value ThreadBuilder::join(ArrayRef<Value> elements) {
  auto type = VectorType::get(static_cast<int64_t>(elements.size()),
                              elements[0].getType());
  if (auto splat = elements[0].getDefiningOp<LLVM::ConstantOp>();
      splat && all_equal(elements))
    return constant(DenseElementsAttr::get(type, splat.getValue()));
  Value vector = poison(type);
  for (auto [index, element] : enumerate(elements))
    vector = pure<LLVM::InsertElementOp>(type, vector, element,
                                         i32(static_cast<int64_t>(index)));
  return vector;
}
