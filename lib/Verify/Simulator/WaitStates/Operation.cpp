// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WaitStates/Operation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace pumice::sim;
using namespace pumice::sim::waits;

using Words = std::initializer_list<StringLiteral>;

static bool startsWithAny(StringRef text, Words prefixes) {
  return any_of(prefixes, [&](StringRef p) { return text.starts_with(p); });
}
static bool containsAny(StringRef text, Words parts) {
  return any_of(parts, [&](StringRef part) { return text.contains(part); });
}

/// Parses the likes of v3, v3.h and s[4:7]. The result is empty for other text.
static Registers parseNumbered(StringRef text) {
  unsigned base = 0, first = 0, last = 0;
  if (text.consume_front("v"))
    base = kVgpr0;
  else if (text.consume_front("a"))
    base = kAgpr0;
  else if (text.consume_front("ttmp"))
    base = kTtmp0;
  else if (!text.consume_front("s"))
    return {};
  text.consume_front("[");
  if (text.consumeInteger(10, first))
    return {};
  if (!text.consume_front(":") || text.consumeInteger(10, last))
    last = first;
  Registers registers = Registers::get(base + first, last - first + 1);
  registers.begin += text.starts_with(".h");
  registers.end -= text.starts_with(".l");
  return registers;
}

static Registers parseRegisters(StringRef text) {
  text.consume_front("sext(");
  text = text.ltrim("-|");
  if (Registers numbered = parseNumbered(text); numbered.end)
    return numbered;
  auto get = Registers::get;
  return StringSwitch<Registers>(text.rtrim("|)"))
      .Case("vcc", get(kVcc, 2))
      .Case("vcc_lo", get(kVcc, 1))
      .Case("vcc_hi", get(kVcc + 1, 1))
      .Case("exec", get(kExec, 2))
      .Case("exec_lo", get(kExec, 1))
      .Case("exec_hi", get(kExec + 1, 1))
      .Case("m0", get(kM0, 1))
      .Default({});
}

namespace {
/// Adds one printed instruction, or one half of a VOPD pair, to an Operation.
class Reader {
public:
  Reader(Operation &op, StringRef text, const Kernel &kernel);

private:
  void readScalar();
  void readVector();
  void readMatrix();
  void readMemory();
  void readLds();
  bool shiftsResult() const;

  void add(unsigned index, Role ifVector, Role ifScalar);
  void addWrite(unsigned index) { add(index, VectorWrite, ScalarWrite); }
  void addSources(unsigned first);
  void addMask(unsigned reg, Role role) {
    op.uses.push_back({Registers::get(reg, kernel.waveSize / 32), role});
  }
  void addM0(Role role) { op.uses.push_back({Registers::get(kM0), role}); }
  /// The text after `key` among the modifiers, to the end of its word.
  StringRef getModifier(StringRef key) const {
    return modifiers.split(key).second.split(' ').first;
  }

  Operation &op;
  const Kernel &kernel;
  StringRef name, modifiers;
  /// Those that are no registers are empty.
  SmallVector<Registers, 6> operands;
};
} // namespace

Reader::Reader(Operation &op, StringRef text, const Kernel &kernel)
    : op(op), kernel(kernel) {
  std::tie(name, modifiers) = text.split(' ');
  if (name.consume_back("_dpp"))
    op.kinds |= Dpp;
  for (StringRef suffix : {"_sdwa", "_e32", "_e64"})
    name.consume_back(suffix);
  if (op.name.empty())
    op.name = name;

  bool hasSpecialSource = modifiers.contains("src_");
  // Operands end with a comma, but for the last. An instruction that has none
  // leaves its first modifier in their place, where it names no register.
  for (bool more = !modifiers.empty(); more;) {
    StringRef word = modifiers.split(' ').first;
    more = word.ends_with(",");
    operands.push_back(parseRegisters(word.drop_back(more)));
    modifiers = modifiers.substr(word.size() + more);
  }

  if (name.starts_with("v_"))
    readVector();
  else if (name.starts_with("s_"))
    readScalar();
  else if (name.starts_with("ds_"))
    readLds();
  else if (startsWithAny(name, {"buffer_", "tbuffer_", "image_", "global_",
                                "flat_", "scratch_", "cluster_", "tensor_"}))
    readMemory();
  // Cache invalidations, which name no register, have no lanes.
  if (op.is(Valu | Lds) || (op.is(Vmem) && !op.uses.empty()))
    addMask(kExec, ActiveLanes);
  if (!hasSpecialSource)
    return;
  if (text.contains("src_vccz"))
    addMask(kVcc, ZeroFlag);
  if (text.contains("src_execz"))
    addMask(kExec, ZeroFlag);
  // The low half's name also stands for both halves.
  if (text.contains("src_flat_scratch_base_lo"))
    op.uses.push_back(
        {Registers::get(102, 1 + name.ends_with("64")), ScratchBase});
  if (text.contains("src_flat_scratch_base_hi"))
    op.uses.push_back({Registers::get(103), ScratchBase});
}

void Reader::add(unsigned index, Role ifVector, Role ifScalar) {
  if (index >= operands.size() || !operands[index].end)
    return;
  Registers registers = operands[index];
  bool isVector = registers.getFirst() >= kVgpr0;
  op.uses.push_back({registers, isVector ? ifVector : ifScalar});
}

void Reader::addSources(unsigned first) {
  for (unsigned i = first; i < operands.size(); ++i)
    add(i, VectorSource, ScalarSource);
}

void Reader::readScalar() {
  StringRef stem = name.drop_front(2);
  if (startsWithAny(stem, {"load_", "store_", "buffer_", "scratch_", "atomic_",
                           "dcache_", "gl1_", "atc_", "mem", "prefetch_"})) {
    op.kinds |= Smem;
    bool loads = stem.contains("load_") || stem.starts_with("mem");
    if (loads || (stem.contains("atomic") && modifiers.contains("glc")))
      addWrite(0);
    addSources(loads);
    return;
  }

  // SOPP is the encoding of the instructions that take only an immediate.
  constexpr uint32_t kSopp = 0x17f;
  uint32_t word =
      support::endian::read32le(&kernel.image[op.instruction->address]);
  op.kinds |= Salu;
  if (word >> 23 == kSopp || startsWithAny(stem, {"waitcnt_", "version"}))
    op.kinds |= Control;
  if (startsWithAny(stem, {"branch", "cbranch_"}))
    op.kinds |= Branch;
  bool hasResult =
      !op.is(Control | Branch) &&
      !startsWithAny(stem, {"cmp", "bitcmp", "set", "rfe", "add_pc", "sleep",
                            "alloc_", "barrier_init", "barrier_join",
                            "barrier_signal", "wakeup"});
  if (hasResult)
    addWrite(0);
  addSources(hasResult &&
             !startsWithAny(stem, {"addk", "mulk", "bitset", "fmac"}));

  if (containsAny(stem, {"saveexec", "wrexec"})) {
    addMask(kExec, ScalarSource);
    addMask(kExec, ScalarWrite);
  } else if (stem.starts_with("cbranch_vcc")) {
    addMask(kVcc, ScalarSource);
  } else if (stem.starts_with("cbranch_exec")) {
    addMask(kExec, ScalarSource);
  } else if (startsWithAny(stem, {"movrel", "sendmsg", "ttracedata"})) {
    addM0(ImplicitM0);
  } else if (stem.starts_with("set_gpr_idx_") && !stem.ends_with("off")) {
    addM0(ScalarWrite);
  }
}

bool Reader::shiftsResult() const {
  // Only gfx9 has a rule for this.
  if (!kernel.chip->isGfx9())
    return false;
  if (StringRef select = getModifier("dst_sel:"); !select.empty())
    return select != "DWORD";
  // These pack their result into a byte even if it is the lowest.
  if (name.contains("_sr_pk_fp4_"))
    return true;
  // Packed and mixed arithmetic selects only its sources.
  if (name.starts_with("v_pk_") || name.contains("_mix") || op.is(Dot))
    return false;
  // The last item is for the result; one byte of four takes the last two.
  StringRef list = getModifier("op_sel:");
  return list.ends_with("1]") ||
         (containsAny(name, {"_sr_fp8", "_sr_bf8", "_pk_fp4"}) &&
          list.ends_with("1,0]"));
}

void Reader::readVector() {
  op.kinds |= Valu;
  StringRef stem = name.drop_front(2);
  stem.consume_front("dual_");
  if (startsWithAny(stem, {"mfma_f", "mfma_i", "mfma_scale", "smfmac_", "wmma_",
                           "swmmac_"}) &&
      stem.contains('x'))
    return readMatrix();

  if (startsWithAny(stem, {"exp_", "log_", "rcp_", "rsq_", "sqrt_", "sin_",
                           "cos_", "tanh_", "s_"}))
    op.kinds |= Trans;
  else if (stem.starts_with("dot"))
    op.kinds |= Dot;
  else if (startsWithAny(stem, {"readlane", "readfirstlane", "writelane"}))
    op.kinds |= LaneAccess;
  else if (stem.starts_with("accvgpr_read"))
    op.kinds |= AccvgprRead;
  else if (stem.starts_with("accvgpr_write"))
    op.kinds |= AccvgprWrite;
  if (shiftsResult())
    op.kinds |= ShiftedResult;

  if (stem.starts_with("swap_") || stem.ends_with("_swap_b32")) {
    for (unsigned index : {0, 1}) {
      add(index, VectorWrite, ScalarWrite);
      add(index, VectorSource, ScalarSource);
    }
    return;
  }

  unsigned results = 1;
  if (stem.starts_with("cmpx_")) {
    results = kernel.chip->isGfx9();
    addMask(kExec, ScalarWrite);
  } else if (stem.contains("_co_") ||
             startsWithAny(stem, {"div_scale", "mad_u64", "mad_i64"})) {
    results = 2;
  }
  for (unsigned i = 0; i < results; ++i)
    addWrite(i);

  bool takesMask = startsWithAny(stem, {"cndmask", "addc_", "subb"}) ||
                   stem.contains("_co_ci_");
  for (unsigned i = results; i < operands.size(); ++i) {
    unsigned slot = i - results;
    Role vector = !op.is(Dot) ? VectorSource : slot < 2 ? Factor : Addend;
    Role scalar = takesMask && slot == 2           ? LaneMask
                  : op.is(LaneAccess) && slot == 1 ? LaneSelect
                                                   : ScalarSource;
    add(i, vector, scalar);
  }
  if (op.is(Dpp))
    add(results, DppSource, ScalarSource);
  // VOPD's short form of v_cndmask does not print its condition.
  if (stem.starts_with("div_fmas") || (takesMask && operands.size() == 3))
    addMask(kVcc, LaneMask);
  if (op.is(Dot) && operands.size() == 3)
    add(0, Addend, ScalarSource);
  else if (startsWithAny(stem, {"mac_", "fmac_", "pk_fmac_"}) ||
           modifiers.contains("UNUSED_PRESERVE"))
    add(0, VectorSource, ScalarSource);
}

void Reader::readMatrix() {
  bool isSparse = name.starts_with("v_s");
  op.kinds |= isSparse ? Kinds(Sparse) : 0;
  addWrite(0);
  for (unsigned i = 1; i < operands.size(); ++i)
    add(i, i == 3 && !isSparse ? Addend : Factor, ScalarSource);
  if (isSparse)
    add(0, Addend, ScalarSource);

  if (name.contains("wmma")) {
    op.kinds |= Wmma;
    if (!kernel.chip->is(Family::Gfx1250) || name.ends_with("_f32"))
      return;
    // fp8 is the default format, and the only one that needs 16 registers.
    bool hasFp8 =
        name.ends_with("f8f6f4") && operands.size() > 2 &&
        (operands[1].getCount() == 16 || operands[2].getCount() == 16);
    op.kinds |= Xdl;
    op.passes = hasFp8 || name.ends_with("_iu8") ? 16 : 8;
    return;
  }

  bool is4x4 = name.contains("_4x4x");
  if (name.ends_with("f64")) {
    op.kinds |= is4x4 ? Dgemm4x4 : Dgemm16x16;
    op.passes = is4x4 ? 4 : 8;
    return;
  }
  // From gfx942 on, the single-block forms of narrow types take half as long.
  bool isOld = kernel.chip->is(Family::Cdna1, Family::Cdna2);
  bool isSgemm = !isOld && name.ends_with("_f32");
  auto isFp8 = [&](StringRef key) { return getModifier(key) < "2"; };
  bool isSlow =
      isOld || isSgemm || containsAny(name, {"_2b_", "_4b_"}) ||
      (name.ends_with("f8f6f4") && (isFp8("cbsz:") || isFp8("blgp:")));
  op.kinds |= isSgemm ? Sgemm : Xdl;
  op.passes = is4x4 ? 2 : (name.contains("_16x16x") ? 4 : 8) << isSlow;
}

void Reader::readMemory() {
  op.kinds |= Vmem;
  bool isBuffer = startsWithAny(name, {"buffer_", "tbuffer_", "image_"});
  if (isBuffer)
    op.kinds |= Buffer;
  if (isBuffer && !name.starts_with("image_") && !operands.empty() &&
      operands.back().end)
    op.kinds |= ScalarOffset;
  if (name.contains("_lds") || modifiers.contains(" lds")) {
    if (!kernel.chip->is(Family::Gfx1250))
      addM0(ImplicitM0);
    return addSources(0);
  }

  bool isAtomic = name.contains("_atomic_");
  bool stores = isAtomic || name.contains("_store");
  bool returns = isAtomic ? containsAny(modifiers, {"glc", "sc0", "_RETURN"})
                          : !stores && !name.contains("prefetch");
  if (returns)
    addWrite(0);
  else if (stores)
    op.kinds |= Store;
  // A buffer instruction has one operand for its data and its result.
  unsigned first = returns && !(isBuffer && stores);
  unsigned data = isBuffer || name.contains("addtid") ? 0 : first + 1;
  for (unsigned i = first; i < operands.size(); ++i) {
    bool isData = stores && i == data;
    add(i, isData ? StoreData : VectorSource, ScalarSource);
    // An image store needs no wait with the usual descriptor of 256 bits.
    if (isData && operands[i].getCount() > 2 && operands.back().getCount() < 8)
      op.kinds |= WideStore;
  }
}

void Reader::readLds() {
  op.kinds |= Lds;
  bool returns = containsAny(name, {"_read", "_load", "_rtn", "permute",
                                    "swizzle", "append", "consume", "ordered"});
  if (returns)
    addWrite(0);
  addSources(returns);
  if (containsAny(name, {"addtid", "gws"}) || modifiers.contains(" gds"))
    addM0(ImplicitM0);
}

Operation::Operation(const Instruction &instruction, const Kernel &kernel)
    : instruction(&instruction) {
  // The last instruction stands for the end of the code, and has no bytes.
  if (instruction.size)
    immediate = support::endian::read16le(&kernel.image[instruction.address]);
  for (StringRef half : split(instruction.text, " :: "))
    Reader(*this, half, kernel);
}

const Use *Operation::find(Roles roles) const {
  const Use *use = find_if(uses, [&](Use use) { return use.role & roles; });
  return use == uses.end() ? nullptr : use;
}

const Use *Operation::find(Roles roles, Registers registers) const {
  const Use *use = find_if(uses, [&](Use use) {
    return (use.role & roles) && use.registers.overlaps(registers);
  });
  return use == uses.end() ? nullptr : use;
}
