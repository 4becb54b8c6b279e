// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"
#include "Softmax.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;
using llvm::Error;
using llvm::Expected;

Error reference::at(Operation *op, Error error) {
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  if (!place)
    return error;
  return withPlace(llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(),
                                 place.getLine(), place.getColumn()),
                   std::move(error));
}

static Error checkTypes(Operation *op, TypeRange types) {
  for (Type type : types) {
    auto shaped = dyn_cast<MIXRShapedType>(type);
    if (!shaped)
      return at(op,
                unsupported("every value must be a !migraphx.shaped; to run "
                            "a later form, compile it and use 'pumice sim'"));
    if (!shaped.isStatic())
      return at(op, unsupported("a length or stride is '?'; give a number"));
  }
  return Error::success();
}

Expected<func::FuncOp> reference::getFunction(ModuleOp module) {
  auto functions = module.getOps<func::FuncOp>();
  if (!llvm::hasSingleElement(functions))
    return at(module, invalid("the module must hold exactly one function"));
  func::FuncOp function = *functions.begin();
  if (!function.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(function.front().back()))
    return at(function,
              invalid("the function must be one block that ends in 'return'"));
  if (Error error = checkTypes(function, function.getArgumentTypes()))
    return error;
  if (Error error = checkTypes(function, function.getResultTypes()))
    return error;
  for (Operation &op : function.front().without_terminator()) {
    bool isKnown = op.isRegistered() && isa<MIGraphXDialect>(op.getDialect()) &&
                   !isa<AsLogicalShapeOp, AsUnderlyingShapeOp>(op);
    if (!isKnown)
      return at(&op, unsupported("the reference cannot evaluate '" +
                                 op.getName().getStringRef() + "'"));
    if (Error error = checkTypes(&op, op.getResultTypes()))
      return error;
  }
  return function;
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

namespace {
/// The evaluation of one op.
struct Step {
  Operation *op;
  Reads reads;
  /// What no later step reads.
  Reads lastUses;
  /// A contraction reads the result, or something made of it.
  bool feedsContraction;
};
} // namespace

static std::vector<Step> plan(func::FuncOp function, const SoftmaxForms &forms,
                              ValueRange targets) {
  llvm::DenseSet<Value> needed(targets.begin(), targets.end()), swept, feeding;
  std::vector<Step> steps;
  for (Operation &op : llvm::reverse(function.front().without_terminator())) {
    Value result = op.getResult(0);
    if (!needed.contains(result) && !swept.contains(result))
      continue;
    Step step = {&op, getReads(&op, forms), {}, feeding.contains(result)};
    if (!needed.contains(result))
      step.lastUses.tensors.push_back(result);
    if (!swept.contains(result))
      step.lastUses.sweeps.push_back(result);
    for (Value input : step.reads.tensors)
      if (needed.insert(input).second)
        step.lastUses.tensors.push_back(input);
    for (Value input : step.reads.sweeps)
      if (swept.insert(input).second)
        step.lastUses.sweeps.push_back(input);
    if (step.feedsContraction || op.hasTrait<Contraction>())
      feeding.insert_range(step.reads.tensors);
    steps.push_back(std::move(step));
  }
  std::reverse(steps.begin(), steps.end());
  return steps;
}

static ValueRange getReturned(func::FuncOp function) {
  return function.front().back().getOperands();
}

static double getSize(Value value) {
  return static_cast<double>(getShapedType(value).getNumElements());
}

/// An upper bound on the intervals that evaluation holds at once.
static double getPeakElements(func::FuncOp function) {
  // Views share an allocation, as the tensors themselves do.
  double live = 0;
  llvm::DenseMap<Value, std::shared_ptr<void>> tensors, sweeps;
  auto allocate = [&](Value value) {
    live += getSize(value);
    return std::shared_ptr<void>(
        nullptr, [&live, size = getSize(value)](void *) { live -= size; });
  };
  for (Value argument : function.getArguments())
    tensors[argument] = allocate(argument);

  double peak = live;
  SoftmaxForms forms(function);
  for (const Step &step : plan(function, forms, getReturned(function))) {
    Value result = step.op->getResult(0);
    bool isShared = step.op->hasTrait<View>() && !isa<ReshapeOp>(step.op);
    tensors[result] =
        isShared ? tensors.lookup(step.op->getOperand(0)) : allocate(result);
    if (forms.getProbabilities(step.op))
      sweeps[result] = allocate(result);
    // A contraction rounds its operands, and then packs them.
    double scratch = 0;
    if (!step.op->hasTrait<View>() && !step.op->hasTrait<Elementwise>())
      for (Value input : step.reads.tensors)
        scratch += getSize(input) * (step.op->hasTrait<Contraction>() ? 2 : 1);
    peak = std::max(peak, live + scratch);
    for (Value input : step.lastUses.tensors)
      tensors.erase(input);
    for (Value input : step.lastUses.sweeps)
      sweeps.erase(input);
  }
  double returned = 0;
  for (Value result : getReturned(function))
    returned += getSize(result);
  return std::max(peak, live + returned);
}

Error reference::checkEvaluable(func::FuncOp function) {
  double peak = getPeakElements(function);
  for (Operation &op : function.front().without_terminator()) {
    double size = getSize(op.getResult(0));
    peak = std::max(peak, size);
    if (op.hasTrait<Contraction>() &&
        size * static_cast<double>(getDepth(&op)) > kMaxProducts)
      return at(
          &op, unsupported("the reference sums at most 2^37 products in "
                           "one op; verify a smaller module of the same form"));
    if (!op.hasTrait<View>() &&
        !isa<LiteralOp, ConvertOp, ConcatOp, GatherOp>(op) &&
        isa<Float8E8M0FNUType>(getShapedType(op.getResult(0)).getElementType()))
      return at(&op, unsupported("the reference cannot compute in 'f8E8M0FNU'; "
                                 "compute in f32 and convert"));
  }
  if (peak <= kMaxLiveElements)
    return Error::success();
  return at(function,
            unsupported(llvm::formatv(
                "the reference would hold {0:f0} elements at once, but its "
                "limit is {1}; verify a smaller module of the same form",
                peak, kMaxLiveElements)));
}

//===----------------------------------------------------------------------===//
// Evaluation
//===----------------------------------------------------------------------===//

/// A result of 8 bits or fewer always rounds, whatever an op's own steps do.
static Tensor roundIfNarrow(Operation *op, const Tensor &result) {
  Format format = Format::of(op->getResult(0));
  if (!format.isFloat || format.bits > 8)
    return result;
  return mapElements(result,
                     [&](const Interval *x) { return format.round(*x); });
}

static Tensor evaluateOp(Operation *op, const SoftmaxForms &forms,
                         Values &values, const Accumulation &accumulation,
                         ArrayRef<Pool> pools) {
  if (forms.getProbabilities(op)) {
    auto [tensor, sweep] = evaluateProbabilities(op, forms, values);
    values.sweeps[op->getResult(0)] = std::move(sweep);
    return roundIfNarrow(op, tensor);
  }
  if (forms.getSummands(op))
    return roundIfNarrow(op, evaluateOnlineSum(op, forms, values));
  SmallVector<Tensor> inputs = values.lookUp(op->getOperands());
  if (std::optional<unsigned> side = forms.getSkippableShift(op))
    return evaluateSkippableShift(op, *side, inputs);
  if (op->hasTrait<View>())
    return applyView(op, inputs[0]);
  if (op->hasTrait<Elementwise>())
    return roundIfNarrow(op, evaluateElementwise(op, inputs));
  if (op->hasTrait<Reduction>())
    return roundIfNarrow(op, evaluateReduction(op, inputs[0]));
  if (op->hasTrait<Contraction>()) {
    auto getFactor = [&](unsigned side) {
      Factor factor = prepareFactor(op, inputs, side, accumulation.unit);
      admitSweep(factor, op->getOpOperand(side), forms, values,
                 accumulation.unit);
      return factor;
    };
    return roundIfNarrow(
        op, evaluateContraction(op, getFactor(0), getFactor(1), accumulation));
  }
  if (auto unpack = dyn_cast<UnpackOp>(op))
    return evaluateUnpack(unpack, inputs[0]);
  if (auto concat = dyn_cast<ConcatOp>(op))
    return evaluateConcat(concat, inputs);
  if (auto gather = dyn_cast<GatherOp>(op))
    return evaluateGather(gather, inputs[0], inputs[1]);
  if (auto deref = dyn_cast<DerefOp>(op))
    return evaluateDeref(deref, inputs[0], pools);
  return evaluateLiteral(cast<LiteralOp>(op));
}

/// A double holds integers exactly only up to 2^53.
static Error checkExact(Operation *op, Value value, const Tensor &tensor) {
  if (!getShapedType(value).getElementType().isInteger(64) ||
      (value.getDefiningOp() && op->hasTrait<View>()))
    return Error::success();
  Cursor cursor(tensor.shape, tensor.strides);
  for (int64_t left = tensor.size(); left > 0; --left, cursor.advance())
    if (tensor[cursor.getOffset()].getMagnitude() >= 0x1p53)
      return at(op, unsupported("a 64-bit integer reaches 2^53, past which the "
                                "reference is not exact; use smaller inputs"));
  return Error::success();
}

Expected<SmallVector<Tensor>>
reference::evaluateValues(func::FuncOp function, ArrayRef<NpyArray> arguments,
                          ValueRange targets, const Accumulation &accumulation,
                          ArrayRef<Pool> pools) {
  Values values;
  for (auto [argument, array] :
       llvm::zip_equal(function.getArguments(), arguments)) {
    Tensor tensor = Tensor::allocate(getShapedType(argument).getShape());
    assert(tensor.size() == std::ssize(array) && "an argument's size is wrong");
    for (int64_t i = 0, end = tensor.size(); i < end; ++i)
      tensor[i] = Interval::point(array.get(i));
    if (Error error = checkExact(function, argument, tensor))
      return error;
    values.tensors[argument] = std::move(tensor);
  }

  SoftmaxForms forms(function);
  for (const Step &step : plan(function, forms, targets)) {
    if (isa<DerefOp>(step.op) && pools.empty())
      return at(step.op, unsupported("the reference has no memory for these "
                                     "addresses; use seeded inputs, for which "
                                     "pages are made"));
    Tensor result = evaluateOp(
        step.op, forms, values,
        step.feedsContraction ? Accumulation{accumulation.unit} : accumulation,
        pools);
    if (Error error = checkExact(step.op, step.op->getResult(0), result))
      return error;
    values.tensors[step.op->getResult(0)] = std::move(result);
    for (Value input : step.lastUses.tensors)
      values.tensors.erase(input);
    for (Value input : step.lastUses.sweeps)
      values.sweeps.erase(input);
  }
  return values.lookUp(targets);
}

/// What adding up `splits` parts in `format` loses, relative to their size.
/// The roundings are independent, so they grow as a square root.
static double getSplitError(const Format &format, int64_t splits) {
  if (splits == 1 || !format.isFloat)
    return 0;
  return 2 * std::sqrt(static_cast<double>(splits)) * format.getUnitRoundoff();
}

Expected<std::vector<Bounds>>
reference::evaluate(func::FuncOp function, ArrayRef<NpyArray> arguments,
                    const EvaluateOptions &options) {
  if (Error error = checkEvaluable(function))
    return error;
  double splitError = 0;
  for (Value result : getReturned(function))
    splitError =
        std::max(splitError, getSplitError(Format::of(result), options.splitK));
  Expected<SmallVector<Tensor>> tensors = evaluateValues(
      function, arguments, getReturned(function),
      {MatrixUnit::get(options.arch, options.splitsF32), splitError},
      options.pools);
  if (!tensors)
    return tensors.takeError();

  std::vector<Bounds> results;
  for (auto [value, tensor] :
       llvm::zip_equal(getReturned(function), *tensors)) {
    Format format = Format::of(value);
    double relative = getSplitError(format, options.splitK);
    double absolute = relative == 0 ? 0
                                    : static_cast<double>(options.splitK) *
                                          format.getTiniest();
    Bounds &bounds = results.emplace_back(tensor.size());
    Cursor cursor(tensor.shape, tensor.strides);
    for (Interval &element : bounds) {
      element =
          format.round(tensor[cursor.getOffset()].widen(relative, absolute));
      cursor.advance();
    }
  }
  return results;
}
