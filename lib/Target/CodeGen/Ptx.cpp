// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NVIDIA's device library comes only with CUDA. AMD's is plain LLVM IR but for
// a few intrinsics, so it serves here too.

#include "Ptx.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace pumice;

/// Null if the call is to stay.
static Value *replace(IntrinsicInst &call) {
  IRBuilder<> b(&call);
  Type *f32 = b.getFloatTy();
  Value *x = call.arg_empty() ? nullptr : call.getArgOperand(0);
  auto inF32 = [&](Intrinsic::ID id, double before = 1, double after = 1) {
    auto scale = [&](Value *value, double factor) {
      return factor == 1 ? value
                         : b.CreateFMul(value, ConstantFP::get(f32, factor));
    };
    Value *result =
        b.CreateIntrinsic(f32, id, scale(b.CreateFPCast(x, f32), before));
    return b.CreateFPCast(scale(result, after), x->getType());
  };
  auto getPart = [&](unsigned index) {
    return b.CreateExtractValue(
        b.CreateIntrinsic(Intrinsic::frexp, {x->getType(), b.getInt32Ty()}, x),
        index);
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::exp2:
    return inF32(Intrinsic::nvvm_ex2_approx);
  case Intrinsic::exp:
    return inF32(Intrinsic::nvvm_ex2_approx, numbers::log2e);
  case Intrinsic::log2:
    return inF32(Intrinsic::nvvm_lg2_approx_f);
  case Intrinsic::log:
    return inF32(Intrinsic::nvvm_lg2_approx_f, 1, numbers::ln2);
  case Intrinsic::amdgcn_rcp:
    return inF32(Intrinsic::nvvm_rcp_approx_ftz_f);
  case Intrinsic::amdgcn_rsq:
    return inF32(Intrinsic::nvvm_rsqrt_approx_f);
  case Intrinsic::amdgcn_frexp_mant:
    return getPart(0);
  case Intrinsic::amdgcn_frexp_exp:
    return getPart(1);
  case Intrinsic::amdgcn_class:
    // The two number the classes alike.
    if (auto *classes = dyn_cast<ConstantInt>(call.getArgOperand(1)))
      return b.createIsFPClass(x, classes->getZExtValue());
    return nullptr;
  default:
    return nullptr;
  }
}

static bool isPtxName(StringRef name) {
  return !name.empty() && name != "_" && name != "WARP_SZ" &&
         !isDigit(name[0]) &&
         all_of(name, [](char c) { return isAlnum(c) || c == '_'; });
}

Error pumice::adaptToPtx(Module &module) {
  // LLVM mends the names of internal symbols only.
  for (GlobalVariable &global : module.globals())
    if (global.isDeclaration())
      global.setName("pumice$lds");
  for (Function &function : make_early_inc_range(module)) {
    if (!function.isIntrinsic() && !isPtxName(function.getName()))
      return unsupported("PTX cannot name a kernel '" + function.getName() +
                         "'; use letters, digits and '_'");
    // A tensor map must be used where the launch put it.
    for (Argument &argument : function.args())
      if (argument.hasByValAttr()) {
        argument.addAttr(Attribute::ReadOnly);
        argument.addAttr(
            Attribute::get(module.getContext(), "nvvm.grid_constant"));
      }
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = dyn_cast<IntrinsicInst>(user);
      if (Value *value = call ? replace(*call) : nullptr) {
        call->replaceAllUsesWith(value);
        call->eraseFromParent();
      }
    }
    // The back end would end the process.
    if (!function.use_empty() &&
        (function.getName().starts_with("llvm.amdgcn.") ||
         is_contained({Intrinsic::sin, Intrinsic::cos},
                      function.getIntrinsicID())))
      return unsupported("PTX has no counterpart of " + function.getName());
  }
  return Error::success();
}

std::string pumice::avoidPtxasBugs(StringRef ptx) {
  Regex extremum("^\t(max|min)\\.([su](16|32)) \t(.+), (.+), (.+);$");
  std::string result;
  raw_string_ostream os(result);
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    SmallVector<StringRef, 7> parts;
    if (line.starts_with("\tm") && extremum.match(line, &parts))
      os << formatv("\t{{ .reg .pred %first; setp.{0}.{1} %first, {3}, {4}; "
                    "selp.b{5} {2}, {3}, {4}, %first; }\n",
                    parts[1] == "max" ? "gt" : "lt", parts[2], parts[4],
                    parts[5], parts[6], parts[3]);
    else
      os << line << '\n';
    if (line.starts_with(".address_size"))
      os << ".pragma \"nounroll\";\n";
  }
  return result;
}
