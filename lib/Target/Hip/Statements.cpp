// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each value is a constant variable, unless it is short and used once, when it
// is written where it is used. Only what a loop carries or a branch yields is
// assigned to, and only at the end of a block, so that an expression means the
// same wherever in its block it stands.

#include "Statements.h"

#include "Expressions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Support/IndentedOstream.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::hip;

/// Past this length, an expression reads better with a name.
static constexpr size_t kMaxInlineLength = 40;

namespace {
class StatementPrinter {
public:
  StatementPrinter(Declarations &declarations, raw_ostream &stream)
      : declarations(declarations), expressions(declarations), os(stream) {}

  void printKernel(LLVM::LLVMFuncOp kernel);

private:
  /// Prints `block`, and assigns what it yields to the variables of `targets`.
  void printBlock(Block &block, ValueRange targets);
  void printYield(scf::YieldOp yield, ValueRange targets);
  void printLoop(scf::ForOp loop);
  void printBranch(scf::IfOp branch);
  void printOp(Operation *op);

  /// Prints the type and a new name for `value`.
  void declare(Value value, StringRef prefix);

  Declarations &declarations;
  Expressions expressions;
  raw_indented_ostream os;
  unsigned numNames = 0;
};
} // namespace

void StatementPrinter::declare(Value value, StringRef prefix) {
  std::string name = prefix.str() + std::to_string(numNames++);
  os << declarations.getType(value.getType()) << " " << name;
  expressions.bind(value, {name});
}

static bool isWrittenInPlace(Operation *op, const Expression &expression) {
  if (isa<LLVM::ConstantOp, LLVM::PoisonOp, LLVM::UndefOp, LLVM::ZeroOp,
          LLVM::AddressOfOp>(op))
    return true;
  Value value = op->getResult(0);
  // A vector that is still being filled is never read as a whole.
  if (isa<LLVM::InsertElementOp>(op) &&
      all_of(value.getUsers(), llvm::IsaPred<LLVM::InsertElementOp>))
    return true;
  if (!value.hasOneUse() || expression.text.size() > kMaxInlineLength ||
      !isMemoryEffectFree(op))
    return false;
  Operation *user = *value.user_begin();
  return user->getBlock() == op->getBlock() &&
         !isa<scf::YieldOp, scf::ForOp>(user);
}

void StatementPrinter::printOp(Operation *op) {
  Expression expression = expressions.build(op);
  if (op->use_empty()) {
    if (!isMemoryEffectFree(op))
      os << (op->getNumResults() ? "(void)" : "") << expression.text << ";\n";
    return;
  }
  if (isWrittenInPlace(op, expression))
    return expressions.bind(op->getResult(0), std::move(expression));
  os << "const ";
  declare(op->getResult(0), "v");
  os << " = " << expression.text << ";\n";
}

/// A tile is carried whole, although some of its registers may never be read.
/// Those get no variable, of which clang would warn.
static bool isRead(Value target) {
  if (!target.use_empty())
    return true;
  auto carried = dyn_cast<BlockArgument>(target);
  return carried && !cast<scf::ForOp>(carried.getOwner()->getParentOp())
                         .getTiedLoopResult(carried)
                         .use_empty();
}

void StatementPrinter::printYield(scf::YieldOp yield, ValueRange targets) {
  // The assignments happen at once, so one that reads a target needs a copy.
  SmallVector<std::pair<Value, std::string>> assignments;
  for (auto [target, value] : zip(targets, yield.getOperands())) {
    if (target == value || !isRead(target))
      continue;
    std::string text = expressions.get(value).text;
    if (is_contained(targets, value)) {
      std::string copy = "v" + std::to_string(numNames++);
      os << "const auto " << copy << " = " << std::exchange(text, copy)
         << ";\n";
    }
    assignments.emplace_back(target, std::move(text));
  }
  for (const auto &[target, text] : assignments)
    os << expressions.get(target).text << " = " << text << ";\n";
}

void StatementPrinter::printLoop(scf::ForOp loop) {
  for (auto [carried, initial, result] :
       zip(loop.getRegionIterArgs(), loop.getInitArgs(), loop.getResults())) {
    if (!isRead(carried))
      continue;
    declare(carried, "carried");
    os << " = " << expressions.get(initial).text << ";\n";
    expressions.bind(result, expressions.get(carried));
  }
  Value counter = loop.getInductionVar();
  auto compared = [&](Value value) {
    return loop.getUnsignedCmp() ? expressions.get(value).asOperand()
                                 : expressions.getSigned(value);
  };
  // The body is already unrolled and scheduled as far as is good for it.
  os << "#pragma nounroll\nfor (";
  declare(counter, "trip");
  os << " = " << expressions.get(loop.getLowerBound()).text << "; "
     << compared(counter) << " < " << compared(loop.getUpperBound()) << "; "
     << expressions.get(counter).text
     << " += " << expressions.get(loop.getStep()).text << ") {\n";
  printBlock(*loop.getBody(), ValueRange(loop.getRegionIterArgs()));
  os << "}\n";
}

void StatementPrinter::printBranch(scf::IfOp branch) {
  for (Value result : make_filter_range(branch.getResults(), isRead)) {
    declare(result, "chosen");
    os << ";\n";
  }
  os << "if (" << expressions.get(branch.getCondition()).text << ") {\n";
  printBlock(*branch.thenBlock(), branch.getResults());
  if (Block *otherwise = branch.elseBlock()) {
    os << "} else {\n";
    printBlock(*otherwise, branch.getResults());
  }
  os << "}\n";
}

void StatementPrinter::printBlock(Block &block, ValueRange targets) {
  os.indent();
  for (Operation &op : block) {
    if (declarations.hasFailed())
      break;
    declarations.loc = op.getLoc();
    TypeSwitch<Operation *>(&op)
        .Case([&](scf::ForOp loop) { printLoop(loop); })
        .Case([&](scf::IfOp branch) { printBranch(branch); })
        .Case([&](scf::YieldOp yield) { printYield(yield, targets); })
        .Case([](LLVM::ReturnOp) {})
        .Default([&](Operation *other) { printOp(other); });
  }
  os.unindent();
}

void StatementPrinter::printKernel(LLVM::LLVMFuncOp kernel) {
  for (BlockArgument argument : kernel.getArguments()) {
    expressions.bind(argument,
                     {declarations.getType(argument.getType()) + "(arg" +
                      std::to_string(argument.getArgNumber()) + ")"});
  }
  printBlock(kernel.front(), {});
}

std::string hip::printStatements(LLVM::LLVMFuncOp kernel,
                                 Declarations &declarations) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  StatementPrinter(declarations, stream).printKernel(kernel);
  return text;
}
