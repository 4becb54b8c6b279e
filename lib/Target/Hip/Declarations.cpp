// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Declarations.h"

#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using namespace pumice::hip;
using llvm::formatv;

static constexpr unsigned kGlobalSpace = 1, kLdsSpace = 3, kResourceSpace = 8;

std::string Declarations::refuse(const Twine &what) {
  if (!std::exchange(failed, true))
    emitUnsupported(loc) << what
                         << " cannot be printed as HIP; use the LLVM route";
  return "?";
}

std::string Declarations::declare(std::string &section, const Twine &name,
                                  const Twine &text) {
  std::string key = name.str();
  if (declared.try_emplace(key).second)
    section += text.str() + "\n";
  return key;
}

static std::string spellInteger(unsigned bits, bool isSigned) {
  StringRef sign = isSigned ? "signed" : "unsigned";
  StringRef name = bits == 8    ? "char"
                   : bits == 16 ? "short"
                   : bits == 32 ? "int"
                   : bits == 64 ? "long long"
                                : "";
  return name.empty() ? formatv("{0} _BitInt({1})", sign, bits).str()
                      : (sign + " " + name).str();
}

std::string Declarations::getType(Type type, bool isSigned) {
  auto alias = [&](const Twine &name, const Twine &meaning) {
    return declare(types, name, "using " + name + " = " + meaning + ";");
  };
  if (type.isInteger(1))
    return "bool";
  if (auto integer = dyn_cast<IntegerType>(type))
    return alias((isSigned ? "i" : "u") + Twine(integer.getWidth()),
                 spellInteger(integer.getWidth(), isSigned));
  if (type.isF32())
    return alias("f32", "float");
  if (type.isF16())
    return alias("f16", "_Float16");
  if (type.isBF16())
    return alias("bf16", "__bf16");

  if (auto vector = dyn_cast<VectorType>(type);
      vector && vector.getElementType().isIntOrFloat() &&
      vector.getElementTypeBitWidth() % 8 == 0 &&
      llvm::isPowerOf2_32(vector.getElementTypeBitWidth())) {
    std::string element = getType(vector.getElementType(), isSigned);
    int64_t size = vector.getNumElements();
    return alias(
        formatv("{0}x{1}", element, size),
        formatv("{0} __attribute__((ext_vector_type({1})))", element, size));
  }
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type)) {
    unsigned space = pointer.getAddressSpace();
    if (space == kResourceSpace)
      return "__amdgpu_buffer_rsrc_t";
    if (space == kGlobalSpace || space == kLdsSpace)
      return alias(
          space == kLdsSpace ? "lds_ptr" : "global_ptr",
          formatv("__attribute__((address_space({0}))) void *", space));
  }
  // The builtins that return two words give them as a vector.
  if (auto pair = dyn_cast<LLVM::LLVMStructType>(type);
      pair && pair.getBody().size() == 2 && pair.getBody()[0].isInteger(32) &&
      llvm::all_equal(pair.getBody()))
    return getType(VectorType::get(2, pair.getBody()[0]));
  return refuse(formatv("the type {0}", type));
}

std::string Declarations::getAccessType(Type type, unsigned alignment,
                                        unsigned addressSpace) {
  std::string plain = getType(type);
  std::string name =
      formatv("{0}_{1}_a{2}", addressSpace == kLdsSpace ? "lds" : "global",
              plain, alignment);
  return declare(types, name,
                 formatv("typedef {0} __attribute__((address_space({1}), "
                         "aligned({2}), may_alias)) {3};",
                         plain, addressSpace, alignment, name));
}

std::string Declarations::getGlobal(LLVM::GlobalOp global) {
  auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
  auto contents = dyn_cast_or_null<StringAttr>(global.getValueOrNull());
  bool isLds = global.getAddrSpace() == kLdsSpace;
  bool isWorkspace = global.getAddrSpace() == kGlobalSpace &&
                     !global.getConstant() &&
                     isa_and_nonnull<LLVM::ZeroAttr>(global.getValueOrNull());
  bool isLiteral = !isLds && contents && global.getConstant();
  if (!array || !array.getElementType().isInteger(8) ||
      !(isLiteral || isWorkspace || (isLds && !contents)))
    return refuse("a global that is not LDS, constant bytes or writable zeros");

  std::string name = isLds ? "lds" : isWorkspace ? "workspace" : "literal";
  if (auto position =
          std::distance(global->getBlock()->begin(), global->getIterator()))
    name += std::to_string(position);
  std::string text =
      formatv("static __attribute__(({0}, aligned({1}))) {2}{3} {4}[{5}]",
              isLds ? "shared" : "device", global.getAlignment().value_or(1),
              isLiteral ? "const " : "", getType(array.getElementType()), name,
              array.getNumElements());
  if (contents) {
    text += " = {";
    for (auto [index, byte] : enumerate(contents.getValue().bytes()))
      text +=
          formatv("{0}{1:x2},", index % 12 ? " " : "\n    ", unsigned(byte));
    text += "\n}";
  }
  return declare(globals, name, text + ";");
}

std::string Declarations::getSignature(StringRef name, Operation *call) {
  auto parameters = map_to_vector(call->getOperandTypes(),
                                  [&](Type type) { return getType(type); });
  return formatv("__attribute__((device)) {0} {1}({2})",
                 call->getNumResults() ? getType(call->getResult(0).getType())
                                       : "void",
                 name, llvm::join(parameters, ", "));
}

/// Clang's builtins differ from the intrinsics in name and type, each in its
/// own way. A declaration under the intrinsic's own symbol reaches any of them,
/// with exactly the operands that the LLVM route passes.
std::string Declarations::getIntrinsic(LLVM::CallIntrinsicOp call) {
  MLIRContext *mlir = call.getContext();
  Type result = call->getNumResults() ? call->getResult(0).getType()
                                      : LLVM::LLVMVoidType::get(mlir);
  auto type = LLVM::LLVMFunctionType::get(
      result, SmallVector<Type>(call->getOperandTypes()));
  std::string &name = intrinsicNames[{call.getIntrinAttr(), type}];
  if (!name.empty())
    return name;

  llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(call.getIntrin());
  auto *translated = cast<llvm::FunctionType>(
      LLVM::TypeToLLVMIRTranslator(context).translateType(type));
  SmallVector<llvm::Type *> overloads;
  // C++ would return a struct in another way than the intrinsic does.
  if (id == llvm::Intrinsic::not_intrinsic ||
      isa<LLVM::LLVMStructType>(result) ||
      !call.getOpBundleOperands().empty() ||
      !llvm::Intrinsic::getIntrinsicSignature(id, translated, overloads))
    return refuse(call.getIntrin() + " with these types");
  std::string symbol = llvm::Intrinsic::getNameNoUnnamedTypes(id, overloads);

  StringRef stem = StringRef(symbol).drop_front(strlen("llvm."));
  name = (stem.consume_front("amdgcn.") ? stem : StringRef(symbol)).str();
  llvm::replace(name, '.', '_');
  return declare(
      intrinsics, name,
      formatv("{0}\n    __asm(\"{1}\");", getSignature(name, call), symbol));
}

std::string Declarations::getLibraryFunction(LLVM::CallOp call) {
  StringRef name = call.getCallee().value_or("");
  if (!name.starts_with("__ocml_"))
    return refuse("a call to anything but ocml");
  return declare(library, name,
                 "extern \"C\" " + getSignature(name, call) + ";");
}

std::string Declarations::getContractible(StringRef name, StringRef symbol) {
  return declare(helpers, "fusable_" + name,
                 formatv(R"(template <class T>
__attribute__((device, always_inline)) T fusable_{0}(T a, T b) {{
#pragma clang fp contract(fast)
  return a {1} b;
})",
                         name, symbol));
}

std::string Declarations::getBitcast() {
  return declare(helpers, "as", R"(template <class To, class From>
__attribute__((device, always_inline)) To as(From value) {
  return __builtin_bit_cast(To, value);
})");
}

std::string Declarations::getOffset() {
  return declare(
      helpers, "offset",
      R"(// In integers, since the result may lie outside the buffer until more is added.
template <class Pointer>
__attribute__((device, always_inline)) Pointer offset(Pointer base,
                                                      long long bytes) {
  return (Pointer)((unsigned long long)base + bytes);
})");
}

void Declarations::print(raw_ostream &os) const {
  os << types;
  for (auto [title, text] :
       {std::pair("", &helpers),
        std::pair("// LLVM's intrinsics, by their symbols.\n", &intrinsics),
        std::pair("// ROCm's device library.\n", &library),
        std::pair("", &globals)})
    if (!text->empty())
      os << "\n" << title << *text;
}
