// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"
#include "Ops.h"

#include "pumice/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;
using llvm::Error;
using llvm::Expected;

/// Puts the file, line and column of `op` before the message, if it has them.
static Error at(Operation *op, Error error) {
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
  /// What is read, which for a softmax is its scores.
  SmallVector<Value> inputs;
  /// The inputs that no later step reads.
  SmallVector<Value> lastUses;
};
} // namespace

static std::optional<Softmax> matchRowOp(Operation *op) {
  std::optional<Softmax> softmax = matchSoftmax(op);
  return softmax ? softmax : matchExponentials(op);
}

static std::vector<Step> plan(func::FuncOp function, ValueRange targets) {
  llvm::DenseSet<Value> needed(targets.begin(), targets.end());
  std::vector<Step> steps;
  for (Operation &op : llvm::reverse(function.front().without_terminator())) {
    if (!needed.contains(op.getResult(0)))
      continue;
    Step step = {&op, op.getOperands(), {}};
    if (std::optional<Softmax> softmax = matchRowOp(&op))
      step.inputs = {softmax->scores};
    for (Value input : step.inputs)
      if (needed.insert(input).second)
        step.lastUses.push_back(input);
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
  llvm::DenseMap<Value, std::shared_ptr<void>> storage;
  auto allocate = [&](Value value) {
    live += getSize(value);
    storage[value] = std::shared_ptr<void>(
        nullptr, [&live, size = getSize(value)](void *) { live -= size; });
  };
  llvm::for_each(function.getArguments(), allocate);

  double peak = live;
  for (const Step &step : plan(function, getReturned(function))) {
    if (step.op->hasTrait<View>() && !isa<ReshapeOp>(step.op))
      storage[step.op->getResult(0)] = storage.lookup(step.inputs[0]);
    else
      allocate(step.op->getResult(0));
    // A contraction rounds its operands, and then packs them.
    double scratch = 0;
    if (!step.op->hasTrait<View>() && !step.op->hasTrait<Elementwise>())
      for (Value input : step.inputs)
        scratch += getSize(input) * (step.op->hasTrait<Contraction>() ? 2 : 1);
    peak = std::max(peak, live + scratch);
    for (Value input : step.lastUses)
      storage.erase(input);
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
    if (!op.hasTrait<View>() && !isa<LiteralOp, ConvertOp>(op) &&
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
  if (!format.isFloat || format.bits > 8 || result.areProbabilities)
    return result;
  return mapElements(result,
                     [&](const Interval *x) { return format.round(*x); });
}

static Tensor evaluateOp(Operation *op, ArrayRef<Tensor> inputs,
                         const Accumulation &accumulation) {
  if (std::optional<Softmax> softmax = matchSoftmax(op))
    return evaluateSoftmax(op, inputs[0], softmax->rows);
  if (std::optional<Softmax> softmax = matchExponentials(op))
    return evaluateExponentials(op, inputs[0], softmax->rows);
  if (op->hasTrait<View>())
    return applyView(op, inputs[0]);
  if (op->hasTrait<Elementwise>())
    return roundIfNarrow(op, evaluateElementwise(op, inputs));
  if (op->hasTrait<Contraction>())
    return roundIfNarrow(op, evaluateContraction(op, inputs, accumulation));
  if (op->hasTrait<Reduction>())
    return roundIfNarrow(op, evaluateReduction(op, inputs[0]));
  if (auto unpack = dyn_cast<UnpackOp>(op))
    return evaluateUnpack(unpack, inputs[0]);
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
                          ValueRange targets,
                          const Accumulation &accumulation) {
  llvm::DenseMap<Value, Tensor> tensors;
  for (auto [argument, array] :
       llvm::zip_equal(function.getArguments(), arguments)) {
    Tensor tensor = Tensor::allocate(getShapedType(argument).getShape());
    assert(tensor.size() == std::ssize(array) && "an argument's size is wrong");
    for (int64_t i = 0, end = tensor.size(); i < end; ++i)
      tensor[i] = Interval::point(array.get(i));
    if (Error error = checkExact(function, argument, tensor))
      return error;
    tensors[argument] = std::move(tensor);
  }

  auto lookUp = [&](ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return tensors.at(value); });
  };
  std::vector<Step> steps = plan(function, targets);
  Operation *lastContraction = nullptr;
  for (const Step &step : steps)
    if (step.op->hasTrait<Contraction>())
      lastContraction = step.op;
  for (const Step &step : steps) {
    Tensor result = evaluateOp(step.op, lookUp(step.inputs),
                               step.op == lastContraction
                                   ? accumulation
                                   : Accumulation{accumulation.unit});
    if (Error error = checkExact(step.op, step.op->getResult(0), result))
      return error;
    tensors[step.op->getResult(0)] = std::move(result);
    for (Value input : step.lastUses)
      tensors.erase(input);
  }
  return lookUp(targets);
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
  Expected<SmallVector<Tensor>> tensors =
      evaluateValues(function, arguments, getReturned(function),
                     {MatrixUnit::get(options.arch), splitError});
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
