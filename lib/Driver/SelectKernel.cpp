// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/SelectKernel.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Diagnostics.h"

using namespace pumice;

/// The other functions of thread code are those that its kernel calls.
static bool isCandidate(Operation *op) {
  return isa<func::FuncOp>(op) ||
         (isa<LLVM::LLVMFuncOp>(op) && op->hasAttr(tile::kGridAttr));
}

static bool isMarked(Operation *function) {
  return function->hasAttr(rock::kKernelAttr) ||
         function->hasAttr(rock::kKernelAttr.split('.').second);
}

static std::string listNames(ArrayRef<Operation *> functions) {
  constexpr size_t kMaxListed = 32;
  std::string text;
  llvm::raw_string_ostream os(text);
  interleaveComma(functions.take_front(kMaxListed), os,
                  [&](Operation *op) { os << FlatSymbolRefAttr::get(op); });
  return functions.size() > kMaxListed ? text + ", ..." : text;
}

static FailureOr<Operation *>
choose(ModuleOp module, ArrayRef<Operation *> functions, StringRef name) {
  auto chosen = filter_to_vector(functions, [&](Operation *function) {
    StringRef own = SymbolTable::getSymbolName(function).getValue();
    return name.empty() ? isMarked(function)
                        : name == own || name == "@" + own.str();
  });
  if (chosen.empty() && !name.empty())
    return emitError(module.getLoc(), "no function is called '")
           << name << "'; --kernel takes one of " << listNames(functions);
  if (chosen.empty())
    chosen = filter_to_vector(functions, [](Operation *function) {
      return !function->getRegion(0).empty();
    });
  if (chosen.empty())
    chosen.assign(functions);
  if (chosen.size() == 1)
    return chosen[0];
  if (!name.empty())
    return emitError(chosen[1]->getLoc(), "another module has a function of "
                                          "this name; rename one of them");
  return emitError(module.getLoc(), "expected one kernel, but found ")
         << chosen.size() << "; pass --kernel with one of "
         << listNames(chosen);
}

llvm::Error pumice::selectKernel(OwningOpRef<ModuleOp> &module,
                                 StringRef name) {
  SmallVector<Operation *> functions;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isCandidate(op))
      functions.push_back(op);
    return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
  });
  // The compiler reports a module without a function.
  if (functions.empty())
    return llvm::Error::success();
  FailureOr<Operation *> kernel = choose(*module, functions, name);
  if (failed(kernel))
    return invalid("");
  WalkResult calls = (*kernel)->walk([](func::CallOp call) -> WalkResult {
    return emitUnsupported(call.getLoc())
           << "a kernel cannot call a function; write its ops here";
  });
  if (calls.wasInterrupted())
    return unsupported("");

  for (Operation *function : functions)
    if (function != *kernel)
      function->erase();
  auto home = (*kernel)->getParentOfType<ModuleOp>();
  if (home == *module)
    return llvm::Error::success();
  // The target may be named on any module around the kernel.
  for (Operation *outer = home->getParentOp(); outer;
       outer = outer->getParentOp())
    for (NamedAttribute attr : outer->getDiscardableAttrs())
      if (!home->hasAttr(attr.getName()))
        home->setAttr(attr.getName(), attr.getValue());
  home->remove();
  module = home;
  return llvm::Error::success();
}
