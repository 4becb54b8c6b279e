// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `wgmma`, `mbarrier` and tensor copies. LLVM has no intrinsic for the first,
// and keeps none in its place among the others, so all are inline assembly.

#include "HopperAsync.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using namespace pumice::thread;
using llvm::formatv;

namespace {
/// One statement of inline assembly.
class Assembly {
public:
  /// Sums that it changes are its first operands. Without `readsSums` it only
  /// writes them.
  explicit Assembly(ThreadBuilder &b, ArrayRef<Value> sums = {},
                    bool readsSums = true);

  /// The name of a new operand.
  std::string use(Value value);
  void add(const Twine &line) { text += (line + "\n\t").str(); }
  /// Returns the new sums.
  SmallVector<Value> emit(WorkAttr work);

private:
  ThreadBuilder &b;
  SmallVector<Type> results;
  SmallVector<Value> operands;
  std::string text, constraints;
};

class HopperAsyncOps final : public AsyncOps {
public:
  HopperAsyncOps(ThreadBuilder &b, LLVM::LLVMFuncOp kernel);

  Value getUniformWaveId() override { return wave; }

  SmallVector<Value> startDot(const MatrixInstruction &instruction,
                              ArrayRef<Product> products,
                              std::array<Value, 2> bases,
                              ArrayRef<Value> sums) override;
  SmallVector<Value> awaitDots(ArrayRef<Value> sums,
                               uint64_t leaving) override {
    Assembly code(b, sums);
    code.add(formatv("wgmma.wait_group.sync.aligned {0};", leaving));
    return code.emit(b.getAsyncMatrixWork(0));
  }
  void fenceForDots() override { order("fence.proxy.async.shared::cta;"); }

  void openSignals(ArrayRef<Signal> signals) override;
  void awaitSignal(Value signal, Value parityOfRound, Value condition) override;
  void arrive(Value signal, Value condition, int64_t bytes) override {
    if (bytes)
      order("@{0} mbarrier.arrive.expect_tx.shared::cta.b64 _, [{1}], {2};",
            condition, signal, b.i32(bytes));
    else
      order("@{0} mbarrier.arrive.shared::cta.b64 _, [{1}];", condition,
            signal);
  }
  void arriveAfterCopies(Value signal) override {
    order("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [{0}];", signal);
  }
  void copyBox(tile::TensorMapAttr map, ArrayRef<Value> origin,
               Value destination, Value signal, Value condition) override;
  void setRegisters(int64_t from, int64_t to) override {
    if (to == from)
      return;
    Assembly code(b);
    code.add(formatv("setmaxnreg.{0}.sync.aligned.u32 {1};",
                     to < from ? "dec" : "inc", to));
    code.emit(b.getWork(Unit::Fence));
  }

private:
  /// An instruction that LDS accesses may not pass.
  template <typename... Values>
  void order(const char *pattern, Values... operands) {
    Assembly code(b);
    code.add(formatv(pattern, code.use(operands)...).str());
    code.emit(b.getWork(Unit::Barrier));
  }
  Value getTensorMap(tile::TensorMapAttr map);

  ThreadBuilder &b;
  LLVM::LLVMFuncOp kernel;
  Value thread, wave;
  SmallVector<Attribute> tensorMaps;
};
} // namespace

static StringRef getConstraint(Type type) {
  if (isa<LLVM::LLVMPointerType>(type))
    return "l";
  return type.isF32() ? "f" : type.isInteger(1) ? "b" : "r";
}

Assembly::Assembly(ThreadBuilder &b, ArrayRef<Value> sums, bool readsSums)
    : b(b), results(ValueRange(sums).getTypes()) {
  for (Type type : results)
    constraints += ("=&" + getConstraint(type) + ",").str();
  for (auto [index, sum] :
       enumerate(sums.take_front(readsSums ? SIZE_MAX : 0))) {
    constraints += llvm::utostr(index) + ",";
    operands.push_back(sum);
  }
}

std::string Assembly::use(Value value) {
  constraints += (getConstraint(value.getType()) + ",").str();
  operands.push_back(value);
  return "$" + llvm::utostr(results.size() + operands.size() - 1);
}

SmallVector<Value> Assembly::emit(WorkAttr work) {
  Type tuple = LLVM::LLVMStructType::getLiteral(b.getContext(), results);
  Operation *op = LLVM::InlineAsmOp::create(
      b, b.loc, results.empty() ? TypeRange() : TypeRange(tuple), operands,
      StringRef(text).rtrim(), constraints + "~{memory}",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, nullptr, nullptr);
  b.record(op, work);
  SmallVector<Value> sums;
  for (int64_t index : llvm::seq<int64_t>(std::ssize(results)))
    sums.push_back(
        LLVM::ExtractValueOp::create(b, b.loc, op->getResult(0), index));
  return sums;
}

HopperAsyncOps::HopperAsyncOps(ThreadBuilder &b, LLVM::LLVMFuncOp kernel)
    : b(b), kernel(kernel),
      thread(b.intrinsic("nvvm.read.ptx.sreg.tid.x", b.getI32Type(), {})),
      // ptxas keeps what comes of this in uniform registers.
      wave(b.call("nvvm.shfl.sync.idx.i32", b.getI32Type(),
                  {b.i32(-1), b.shift(thread, -5), b.i32(0), b.i32(31)})
               ->getResult(0)) {}

/// Sets the register `name` to the matrix descriptor of the PTX ISA. `base` is
/// an address in units of 16 bytes.
static std::string describe(StringRef name, StringRef base,
                            const PanelMatrix &matrix) {
  bool isSwizzled = matrix.rowBytes > Panels::kVectorBytes;
  int64_t leading = matrix.panelStride, stride = matrix.groupStride;
  if (matrix.isTransposed && !isSwizzled)
    std::swap(leading, stride);
  int64_t mode = isSwizzled ? 8 - llvm::Log2_64(matrix.rowBytes) : 0;
  return formatv("add.u32 low, {0}, {1:x}; mov.b64 {2}, {{low, {3:x}};", base,
                 matrix.start >> 4 | leading >> 4 << 16, name,
                 stride >> 4 | mode << 30);
}

/// PTX's A is our B, and the reverse.
SmallVector<Value>
HopperAsyncOps::startDot(const MatrixInstruction &instruction,
                         ArrayRef<Product> products, std::array<Value, 2> bases,
                         ArrayRef<Value> sums) {
  Assembly code(b, sums, /*readsSums=*/!products[0].overwrites);
  std::array<std::string, 2> units;
  for (auto [base, name] : zip(bases, units))
    if (base)
      name = code.use(b.shift(base, -4));
  code.add("{ .reg .b32 low; .reg .b64 a, b;");
  code.add("wgmma.fence.sync.aligned;");
  unsigned cycles = 0;
  for (const Product &product : products) {
    SmallVector<std::string> results, words;
    for (size_t index : llvm::seq(product.count))
      results.push_back("$" + llvm::utostr(product.first + index));
    for (unsigned word : llvm::seq(product.fragment ? 4U : 0U))
      words.push_back(code.use(b.extract(product.fragment, word)));
    if (words.empty())
      code.add(describe("a", units[1], product.b));
    code.add(describe("b", units[0], product.a));

    std::string flags = product.overwrites ? "0" : "1";
    if (getBitWidth(instruction.a) == 16) {
      flags += ", 1, 1";
      if (words.empty())
        flags += product.b.isTransposed ? ", 1" : ", 0";
      flags += product.a.isTransposed ? ", 1" : ", 0";
    }
    code.add(formatv(
        "wgmma.mma_async.sync.aligned.m64n{0}{1} {{{2}}, {3}, b, {4};",
        2 * product.count, instruction.name.split('.').second,
        llvm::join(results, ", "),
        words.empty() ? "a" : "{" + llvm::join(words, ", ") + "}", flags));
    cycles += instruction.cycles * product.count / 8;
  }
  code.add("wgmma.commit_group.sync.aligned; }");
  return code.emit(b.getAsyncMatrixWork(cycles));
}

void HopperAsyncOps::openSignals(ArrayRef<Signal> signals) {
  Assembly code(b);
  code.add("{ @" + code.use(b.compare(LLVM::ICmpPredicate::ne, thread, 0)) +
           " bra opened;");
  for (const Signal &signal : signals)
    code.add(formatv("mbarrier.init.shared::cta.b64 [{0}], {1};",
                     code.use(signal.address), signal.arrivals));
  code.add("fence.mbarrier_init.release.cluster;");
  code.add("opened: }");
  code.add("bar.sync 0;");
  code.emit(b.getWork(Unit::Fence));
}

void HopperAsyncOps::awaitSignal(Value signal, Value parityOfRound,
                                 Value condition) {
  Assembly code(b);
  code.add("{ .reg .pred passed;");
  if (condition && !getConstant(condition))
    code.add("@!" + code.use(condition) + " bra done;");
  std::string address = code.use(signal), parity = code.use(parityOfRound);
  code.add(formatv(
      "again: mbarrier.try_wait.parity.shared::cta.b64 passed, [{0}], {1};",
      address, parity));
  code.add("@!passed bra again; done: }");
  code.emit(b.getWork(Unit::Barrier));
}

Value HopperAsyncOps::getTensorMap(tile::TensorMapAttr map) {
  constexpr unsigned kBytes = 128, kAlignment = 64;
  if (!is_contained(tensorMaps, map)) {
    tensorMaps.push_back(map);
    kernel->setAttr(tile::kTensorMapsAttr, b.getArrayAttr(tensorMaps));
    DictionaryAttr byValue = b.getDictionaryAttr(
        {b.getNamedAttr(
             LLVM::LLVMDialect::getByValAttrName(),
             TypeAttr::get(LLVM::LLVMArrayType::get(b.getI8Type(), kBytes))),
         b.getNamedAttr(LLVM::LLVMDialect::getAlignAttrName(),
                        b.getI32IntegerAttr(kAlignment))});
    SmallVector<DictionaryAttr> attributes;
    kernel.getAllArgAttrs(attributes);
    attributes.push_back(byValue);
    kernel.front().addArgument(b.getType<LLVM::LLVMPointerType>(), b.loc);
    kernel.setFunctionType(LLVM::LLVMFunctionType::get(
        kernel.getFunctionType().getReturnType(),
        to_vector(kernel.front().getArgumentTypes())));
    kernel.setAllArgAttrs(attributes);
  }
  return kernel.getArguments().take_back(
      tensorMaps.size())[find(tensorMaps, map) - tensorMaps.begin()];
}

void HopperAsyncOps::copyBox(tile::TensorMapAttr map, ArrayRef<Value> origin,
                             Value destination, Value signal, Value condition) {
  Assembly code(b);
  auto coordinates =
      map_to_vector(origin, [&](Value value) { return code.use(value); });
  code.add("{ .reg .pred chosen; elect.sync _|chosen, -1;");
  if (!getConstant(condition))
    code.add("and.pred chosen, chosen, " + code.use(condition) + ";");
  std::string to = code.use(destination), from = code.use(getTensorMap(map));
  code.add(
      formatv("@chosen cp.async.bulk.tensor.{0}d.shared::cluster.global."
              "mbarrier::complete_tx::bytes [{1}], [{2}, {{{3}}], [{4}]; }",
              origin.size(), to, from, llvm::join(coordinates, ", "),
              code.use(signal)));
  code.emit(b.getWork(Unit::Copy));
}

std::unique_ptr<AsyncOps>
thread::createHopperAsyncOps(ThreadBuilder &builder, LLVM::LLVMFuncOp kernel) {
  return std::make_unique<HopperAsyncOps>(builder, kernel);
}
