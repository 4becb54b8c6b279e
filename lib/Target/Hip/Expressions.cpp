// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// C++ must not be able to compute anything else than LLVM would. So integers
// are unsigned and wrap, narrow ones are widened to u32 and not promoted to
// int, and poison is zero. Flags that only promise something are dropped.

#include "Expressions.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pumice;
using namespace pumice::hip;
using llvm::formatv;

static Expression compound(std::string text) {
  return {std::move(text), /*isPrimary=*/false};
}

static unsigned getBits(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth() *
         (vector ? vector.getNumElements() : 1);
}

Expression Expressions::refuse(Operation *op) {
  return {declarations.refuse("this " + op->getName().getStringRef())};
}

std::string Expressions::getSigned(Value value) {
  Type type = value.getType();
  if (APInt known; type.isInteger(32) &&
                   matchPattern(value, m_ConstantInt(&known)) &&
                   known.isNonNegative())
    return std::to_string(known.getZExtValue());
  if (type.isInteger(1))
    return "(" + get(value).asOperand() + " ? -1 : 0)";
  std::string name = declarations.getType(type, /*isSigned=*/true);
  if (isa<VectorType>(type))
    return formatv("{0}<{1}>({2})", declarations.getBitcast(), name,
                   get(value).text);
  return name + "(" + get(value).text + ")";
}

Expression Expressions::buildCall(const Twine &callee, ValueRange arguments) {
  auto texts =
      map_to_vector(arguments, [&](Value value) { return get(value).text; });
  return {(callee + "(" + llvm::join(texts, ", ") + ")").str()};
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static std::string spellNumber(uint64_t number) {
  constexpr uint64_t kLargestDecimal = 0xffff;
  return number <= kLargestDecimal ? std::to_string(number)
                                   : formatv("{0:x8}", number).str();
}

Expression Expressions::buildConstant(Type type, Attribute value) {
  if (auto elements = dyn_cast<DenseElementsAttr>(value)) {
    SmallVector<std::string> texts;
    for (Attribute element : elements.getValues<Attribute>())
      texts.push_back(buildConstant(elements.getElementType(), element).text);
    if (elements.isSplat())
      return {declarations.getType(type) + "(" + texts[0] + ")"};
    return {declarations.getType(type) + "{" + llvm::join(texts, ", ") + "}"};
  }

  if (auto integer = dyn_cast<IntegerAttr>(value);
      integer && type.isInteger() && getBits(type) <= 64) {
    uint64_t number =
        integer.getValue().sextOrTrunc(getBits(type)).getZExtValue();
    if (type.isInteger(1))
      return {number ? "true" : "false"};
    if (type.isInteger(32))
      return {spellNumber(number) + "u"};
    return {declarations.getType(type) + "(" + spellNumber(number) + ")"};
  }

  auto real = dyn_cast<FloatAttr>(value);
  if (!real || real.getType() != type || getBits(type) > 32)
    return {declarations.refuse("this constant")};
  std::string name = declarations.getType(type);
  APFloat number = real.getValue();
  if (!number.isFinite()) {
    Type raw = IntegerType::get(type.getContext(), getBits(type));
    return {formatv("{0}<{1}>({2}({3:x}))", declarations.getBitcast(), name,
                    declarations.getType(raw),
                    number.bitcastToAPInt().getZExtValue())};
  }
  // Nine digits give any f32 back exactly, and so any narrower float.
  std::string digits;
  llvm::raw_string_ostream(digits)
      << llvm::format("%.9g", number.convertToDouble());
  digits += digits.find_first_of(".e") == std::string::npos ? ".0f" : "f";
  if (type.isF32())
    return {digits, !number.isNegative()};
  return {name + "(" + digits + ")"};
}

Expression Expressions::buildInsertion(LLVM::InsertElementOp op) {
  auto size = static_cast<uint64_t>(op.getType().getNumElements());
  APInt index;
  if (!matchPattern(op.getPosition(), m_ConstantInt(&index)) || index.uge(size))
    return refuse(op);
  SmallVector<std::string> elements = lists.lookup(op.getVector());
  bool isBlank = isa_and_nonnull<LLVM::PoisonOp, LLVM::UndefOp>(
      op.getVector().getDefiningOp());
  for (uint64_t at = elements.size(); at < size; ++at)
    elements.push_back(
        isBlank ? "0"
                : formatv("{0}[{1}]", getOperand(op.getVector()), at).str());
  elements[index.getZExtValue()] = get(op.getValue()).text;
  lists[op] = elements;
  return {declarations.getType(op.getType()) + "{" +
          llvm::join(elements, ", ") + "}"};
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Expression Expressions::buildInteger(Operation *op, StringRef symbol,
                                     bool isSigned) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  Type type = x.getType();
  bool isNarrow = !isa<VectorType>(type) && getBits(type) < 32;
  std::string left = isSigned   ? getSigned(x)
                     : isNarrow ? "unsigned(" + get(x).text + ")"
                                : getOperand(x);
  if (type.isInteger(1) && isa<LLVM::AndOp, LLVM::OrOp, LLVM::XOrOp>(op))
    return {formatv("bool({0} {1} {2})", getOperand(x), symbol, getOperand(y))};
  std::string text = formatv("{0} {1} {2}", left, symbol,
                             isSigned ? getSigned(y) : getOperand(y));
  if (!isSigned && !isNarrow)
    return compound(text);
  std::string name = declarations.getType(type);
  if (isa<VectorType>(type))
    return {formatv("{0}<{1}>({2})", declarations.getBitcast(), name, text)};
  return {type.isInteger(1) ? "bool((" + text + ") & 1)"
                            : name + "(" + text + ")"};
}

Expression Expressions::buildFloat(Operation *op, StringRef name,
                                   StringRef symbol) {
  LLVM::FastmathFlags flags =
      cast<LLVM::FastmathFlagsInterface>(op).getFastmathAttr().getValue();
  if (bitEnumContainsAll(flags, LLVM::FastmathFlags::contract))
    return buildCall(declarations.getContractible(name, symbol),
                     op->getOperands());
  std::string text = formatv("{0} {1} {2}", getOperand(op->getOperand(0)),
                             symbol, getOperand(op->getOperand(1)));
  // Without a cast, bf16 would keep f32's precision within an expression.
  Type type = op->getResult(0).getType();
  if (getElementTypeOrSelf(type).isF32())
    return compound(text);
  return {declarations.getType(type) + "(" + text + ")"};
}

Expression Expressions::buildComparison(LLVM::ICmpOp op) {
  if (!op.getLhs().getType().isInteger())
    return refuse(op);
  StringRef name = stringifyICmpPredicate(op.getPredicate());
  StringRef symbol = llvm::StringSwitch<StringRef>(name.take_back(2))
                         .Case("eq", "==")
                         .Case("ne", "!=")
                         .Case("lt", "<")
                         .Case("le", "<=")
                         .Case("gt", ">")
                         .Default(">=");
  auto spell = [&](Value value) {
    return name.starts_with("s") ? getSigned(value) : getOperand(value);
  };
  return compound(
      formatv("{0} {1} {2}", spell(op.getLhs()), symbol, spell(op.getRhs())));
}

Expression Expressions::buildComparison(LLVM::FCmpOp op) {
  if (isa<VectorType>(op.getType()))
    return refuse(op);
  const char *format =
      llvm::StringSwitch<const char *>(
          stringifyFCmpPredicate(op.getPredicate()))
          .Case("oeq", "{0} == {1}")
          .Case("ogt", "{0} > {1}")
          .Case("oge", "{0} >= {1}")
          .Case("olt", "{0} < {1}")
          .Case("ole", "{0} <= {1}")
          .Case("one", "bool(__builtin_islessgreater({0}, {1}))")
          .Case("ord", "!__builtin_isunordered({0}, {1})")
          .Case("ueq", "!__builtin_islessgreater({0}, {1})")
          .Case("ugt", "!({0} <= {1})")
          .Case("uge", "!({0} < {1})")
          .Case("ult", "!({0} >= {1})")
          .Case("ule", "!({0} > {1})")
          .Case("une", "{0} != {1}")
          .Case("uno", "bool(__builtin_isunordered({0}, {1}))")
          .Default(nullptr);
  if (!format)
    return {op.getPredicate() == LLVM::FCmpPredicate::_true ? "true" : "false"};
  return compound(
      formatv(format, getOperand(op.getLhs()), getOperand(op.getRhs())));
}

Expression Expressions::buildConversion(Operation *op, bool fromSigned,
                                        bool toSigned) {
  Value source = op->getOperand(0);
  Type type = op->getResult(0).getType();
  if (type.isInteger(1))
    return isa<LLVM::TruncOp>(op)
               ? Expression{"bool(" + getOperand(source) + " & 1)"}
               : refuse(op);
  auto convert = [&](const std::string &text, bool isSigned) -> std::string {
    std::string name = declarations.getType(type, isSigned);
    if (isa<VectorType>(type))
      return formatv("__builtin_convertvector({0}, {1})", text, name);
    return name + "(" + text + ")";
  };
  std::string text =
      convert(fromSigned ? getSigned(source) : get(source).text, toSigned);
  return {toSigned ? convert(text, /*isSigned=*/false) : text};
}

Expression Expressions::buildBitcast(LLVM::BitcastOp op) {
  Type type = op.getType();
  if (type == op.getArg().getType())
    return get(op.getArg());
  // Any other size is padded in C++.
  if (!getElementTypeOrSelf(type).isIntOrFloat() || getBits(type) < 8 ||
      !llvm::isPowerOf2_32(getBits(type)))
    return refuse(op);
  return buildCall(declarations.getBitcast() + "<" +
                       declarations.getType(type) + ">",
                   op.getArg());
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Expression Expressions::buildOffset(LLVM::GEPOp op) {
  if (!op.getElemType().isInteger(8) || op.getIndices().size() != 1)
    return refuse(op);
  std::string bytes = op.getDynamicIndices().empty()
                          ? std::to_string(op.getRawConstantIndices()[0])
                          : getSigned(op.getDynamicIndices()[0]);
  return {formatv("{0}({1}, {2})", declarations.getOffset(),
                  get(op.getBase()).text, bytes)};
}

template <typename Op>
std::string Expressions::getPlace(Op op, Type type) {
  if (op.getOrdering() != LLVM::AtomicOrdering::not_atomic ||
      !getElementTypeOrSelf(type).isIntOrFloat() || getBits(type) < 8 ||
      !llvm::isPowerOf2_32(getBits(type)))
    return refuse(op).text;
  unsigned space =
      cast<LLVM::LLVMPointerType>(op.getAddr().getType()).getAddressSpace();
  return formatv(
      "*({0}{1} *){2}", op.getVolatile_() ? "volatile " : "",
      declarations.getAccessType(
          type, op.getAlignment().value_or(getBits(type) / 8), space),
      getOperand(op.getAddr()));
}

static StringRef spellOrdering(LLVM::AtomicOrdering ordering) {
  switch (ordering) {
  case LLVM::AtomicOrdering::acquire:
    return "__ATOMIC_ACQUIRE";
  case LLVM::AtomicOrdering::release:
    return "__ATOMIC_RELEASE";
  case LLVM::AtomicOrdering::acq_rel:
    return "__ATOMIC_ACQ_REL";
  case LLVM::AtomicOrdering::seq_cst:
    return "__ATOMIC_SEQ_CST";
  default:
    return "__ATOMIC_RELAXED";
  }
}

Expression Expressions::buildFence(LLVM::FenceOp op) {
  auto tag = op->getAttrOfType<LLVM::MMRATagAttr>(
      LLVM::LLVMDialect::getMmraAttrName());
  std::string space;
  if (tag && tag.getPrefix() == "amdgpu-synchronize-as")
    space = formatv(", \"{0}\"", tag.getSuffix());
  return {formatv("__builtin_amdgcn_fence({0}, \"{1}\"{2})",
                  spellOrdering(op.getOrdering()),
                  op.getSyncscope().value_or(""), space)};
}

Expression Expressions::buildAtomic(LLVM::AtomicRMWOp op) {
  if (!is_contained({LLVM::AtomicBinOp::add, LLVM::AtomicBinOp::fadd},
                    op.getBinOp()) ||
      op.getSyncscope() != "agent" || !op.getType().isIntOrFloat())
    return refuse(op);
  return {formatv(
      "__hip_atomic_fetch_add(({0} *){1}, {2}, {3}, __HIP_MEMORY_SCOPE_AGENT)",
      declarations.getType(op.getType()), getOperand(op.getPtr()),
      get(op.getVal()).text, spellOrdering(op.getOrdering()))};
}

//===----------------------------------------------------------------------===//
// Dispatch
//===----------------------------------------------------------------------===//

Expression Expressions::buildIntrinsic(LLVM::CallIntrinsicOp op) {
  StringRef name = op.getIntrin();
  OperandRange args = op.getArgs();
  if (name.starts_with("llvm.nvvm."))
    return {declarations.refuse("a kernel for an NVIDIA GPU")};
  if (name == "llvm.amdgcn.make.buffer.rsrc" && args.size() == 4) {
    std::string flags = get(args[3]).text;
    if (APInt word; matchPattern(args[3], m_ConstantInt(&word)))
      flags = formatv("{0:x8}", word.getZExtValue());
    return {formatv(
        "__builtin_amdgcn_make_buffer_rsrc((void *){0}, {1}, {2}, {3})",
        getOperand(args[0]), get(args[1]).text, get(args[2]).text, flags)};
  }
  // These have builtins that HIP programmers know, or return a struct.
  static constexpr StringLiteral kBuiltins[] = {
      "workitem.id.x", "workgroup.id.x", "s.barrier",       "s.setprio",
      "s.waitcnt",     "sched.barrier",  "permlane16.swap", "permlane32.swap"};
  if (!name.consume_front("llvm.amdgcn.") || !is_contained(kBuiltins, name))
    return buildCall(declarations.getIntrinsic(op), args);
  std::string builtin = "__builtin_amdgcn_" + name.str();
  llvm::replace(builtin, '.', '_');
  return buildCall(builtin, args);
}

Expression Expressions::build(Operation *op) {
  using namespace LLVM;
  declarations.loc = op->getLoc();
  for (Type type : op->getResultTypes())
    if (!isa<ConstantOp>(op))
      declarations.getType(type);
  if (declarations.hasFailed())
    return refuse(op);

  auto onUnsigned = [&](StringRef symbol) {
    return [=, this](auto) { return buildInteger(op, symbol, false); };
  };
  auto onSigned = [&](StringRef symbol) {
    return [=, this](auto) { return buildInteger(op, symbol, true); };
  };
  auto convert = [&](bool fromSigned, bool toSigned) {
    return
        [=, this](auto) { return buildConversion(op, fromSigned, toSigned); };
  };
  return TypeSwitch<Operation *, Expression>(op)
      .Case([&](ConstantOp op) {
        return buildConstant(op.getType(), op.getValue());
      })
      .Case<PoisonOp, UndefOp, ZeroOp>([&](auto op) {
        return Expression{declarations.getType(op.getType()) + "{}"};
      })
      .Case<AddOp>(onUnsigned("+"))
      .Case<SubOp>(onUnsigned("-"))
      .Case<MulOp>(onUnsigned("*"))
      .Case<UDivOp>(onUnsigned("/"))
      .Case<URemOp>(onUnsigned("%"))
      .Case<AndOp>(onUnsigned("&"))
      .Case<OrOp>(onUnsigned("|"))
      .Case<XOrOp>(onUnsigned("^"))
      .Case<ShlOp>(onUnsigned("<<"))
      .Case<LShrOp>(onUnsigned(">>"))
      .Case<SDivOp>(onSigned("/"))
      .Case<SRemOp>(onSigned("%"))
      .Case<AShrOp>(onSigned(">>"))
      .Case([&](FAddOp) { return buildFloat(op, "add", "+"); })
      .Case([&](FSubOp) { return buildFloat(op, "sub", "-"); })
      .Case([&](FMulOp) { return buildFloat(op, "mul", "*"); })
      .Case([&](FDivOp) { return buildFloat(op, "div", "/"); })
      .Case([&](FNegOp op) {
        return compound("-" + getOperand(op.getOperand()));
      })
      .Case<ICmpOp, FCmpOp>([&](auto op) { return buildComparison(op); })
      .Case([&](SelectOp op) {
        return compound(formatv(
            "{0} ? {1} : {2}", getOperand(op.getCondition()),
            getOperand(op.getTrueValue()), getOperand(op.getFalseValue())));
      })
      .Case<TruncOp, ZExtOp, UIToFPOp, FPToUIOp, FPExtOp, FPTruncOp>(
          convert(/*fromSigned=*/false, /*toSigned=*/false))
      .Case<SExtOp, SIToFPOp>(convert(/*fromSigned=*/true, /*toSigned=*/false))
      .Case<FPToSIOp>(convert(/*fromSigned=*/false, /*toSigned=*/true))
      .Case<PtrToIntOp, IntToPtrOp>([&](auto op) {
        return Expression{formatv("{0}({1})",
                                  declarations.getType(op.getType()),
                                  get(op.getArg()).text)};
      })
      .Case([&](BitcastOp op) { return buildBitcast(op); })
      .Case([&](InsertElementOp op) { return buildInsertion(op); })
      .Case([&](ExtractElementOp op) {
        return Expression{formatv("{0}[{1}]", getOperand(op.getVector()),
                                  getSigned(op.getPosition()))};
      })
      .Case([&](ExtractValueOp op) {
        return Expression{formatv("{0}[{1}]", getOperand(op.getContainer()),
                                  op.getPosition()[0])};
      })
      .Case([&](ShuffleVectorOp op) {
        return Expression{formatv("__builtin_shufflevector({0}, {1}, {2})",
                                  get(op.getV1()).text, get(op.getV2()).text,
                                  llvm::iterator_range(op.getMask()))};
      })
      .Case([&](AddressOfOp op) {
        auto global = SymbolTable::lookupNearestSymbolFrom<GlobalOp>(
            op, op.getGlobalNameAttr());
        if (!global)
          return refuse(op);
        return Expression{formatv("{0}({1})",
                                  declarations.getType(op.getType()),
                                  declarations.getGlobal(global))};
      })
      .Case([&](GEPOp op) { return buildOffset(op); })
      .Case([&](LoadOp op) { return compound(getPlace(op, op.getType())); })
      .Case([&](StoreOp op) {
        return compound(getPlace(op, op.getValue().getType()) + " = " +
                        get(op.getValue()).text);
      })
      .Case([&](AtomicRMWOp op) { return buildAtomic(op); })
      .Case([&](FenceOp op) { return buildFence(op); })
      .Case([&](InlineAsmOp op) {
        if (!op.getAsmString().empty() || op.getConstraints() != "~{memory}")
          return refuse(op);
        return Expression{R"(asm volatile("" ::: "memory"))"};
      })
      .Case([&](AssumeOp op) {
        return buildCall("__builtin_assume", op.getCond());
      })
      .Case([&](CallOp op) {
        return buildCall(declarations.getLibraryFunction(op),
                         op->getOperands());
      })
      .Case([&](CallIntrinsicOp op) { return buildIntrinsic(op); })
      .Default([&](Operation *) { return refuse(op); });
}
