// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CodeObject.h"

#include "Memory.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

using Elf = object::ELF64LEFile;

/// Far more than any kernel, but a bound on what a damaged header can ask for.
static constexpr uint64_t kMaxImageBytes = 1u << 29;
/// A decoded instruction takes a few hundred bytes.
static constexpr uint64_t kMaxCodeMiB = 8;
static constexpr uint64_t kMaxWorkspaceMiB = 256;

static Error damaged(const Twine &cause) {
  return invalid("the code object is truncated or damaged (" + cause +
                 "); build or copy it again");
}
static Error damaged(Error cause) {
  return damaged(toString(std::move(cause)));
}

/// Every code object has a writable segment that is only for the loader.
static bool isWorkspace(const Elf::Elf_Phdr &segment,
                        ArrayRef<Elf::Elf_Phdr> segments) {
  return (segment.p_flags & (ELF::PF_W | ELF::PF_X)) == ELF::PF_W &&
         segment.p_memsz && none_of(segments, [&](const Elf::Elf_Phdr &other) {
           return other.p_type == ELF::PT_GNU_RELRO &&
                  other.p_vaddr == segment.p_vaddr &&
                  other.p_memsz >= segment.p_memsz;
         });
}

static Error addToWorkspace(const Elf::Elf_Phdr &segment, Kernel &kernel) {
  uint64_t begin = segment.p_vaddr;
  uint64_t end = SaturatingAdd<uint64_t>(begin, segment.p_memsz);
  if (kernel.workspaceEnd)
    begin = std::min(begin, kernel.workspaceBegin);
  kernel.workspaceBegin = begin;
  kernel.workspaceEnd = std::max(end, kernel.workspaceEnd);
  if (kernel.getWorkspaceBytes() <= kMaxWorkspaceMiB << 20)
    return Error::success();
  return unsupported(
      "the code object has " + Twine(kernel.getWorkspaceBytes()) +
      " bytes of writable memory, and at most " + Twine(kMaxWorkspaceMiB) +
      " MiB are simulated; pass large arrays as arguments");
}

static Error mapSegments(const Elf &elf, ArrayRef<Elf::Elf_Phdr> segments,
                         Kernel &kernel) {
  for (const Elf::Elf_Phdr &segment : segments) {
    if (segment.p_type != ELF::PT_LOAD)
      continue;
    auto contents = elf.getSegmentContents(segment);
    if (!contents)
      return damaged(contents.takeError());
    uint64_t bytes = segment.p_memsz;
    if (isWorkspace(segment, segments)) {
      if (Error error = addToWorkspace(segment, kernel))
        return error;
      bytes = segment.p_filesz;
    }
    if (SaturatingAdd<uint64_t>(segment.p_vaddr, bytes) > kMaxImageBytes ||
        segment.p_filesz > segment.p_memsz)
      return damaged("a segment has an impossible size");
    kernel.image.resize(
        std::max<size_t>(kernel.image.size(), segment.p_vaddr + bytes));
    copy(*contents, kernel.image.data() + segment.p_vaddr);
  }
  return Error::success();
}

/// Only pointers from constant data to the object itself can be resolved.
static Error relocate(const Elf &elf, const Elf::Elf_Shdr &section,
                      Kernel &kernel) {
  auto relocations = elf.relas(section);
  if (!relocations)
    return damaged(relocations.takeError());
  for (const Elf::Elf_Rela &relocation : *relocations) {
    if (relocation.getType(false) != ELF::R_AMDGPU_RELATIVE64)
      return unsupported("the code object refers to a symbol through the "
                         "loader; link it with hidden visibility and "
                         "--no-undefined");
    if (relocation.r_offset > kMaxImageBytes ||
        relocation.r_offset + 8 > kernel.image.size())
      return damaged("a relocation is outside the segments");
    support::endian::write64le(&kernel.image[relocation.r_offset],
                               GlobalMemory::kImageBase + relocation.r_addend);
  }
  return Error::success();
}

static Expected<uint64_t> findDescriptor(const Elf &elf,
                                         ArrayRef<Elf::Elf_Shdr> sections,
                                         StringRef wanted) {
  SmallVector<StringRef> others;
  for (const Elf::Elf_Shdr &section : sections) {
    if (section.sh_type != ELF::SHT_DYNSYM &&
        section.sh_type != ELF::SHT_SYMTAB)
      continue;
    auto symbols = elf.symbols(&section);
    if (!symbols)
      return damaged(symbols.takeError());
    auto names = elf.getStringTableForSymtab(section);
    if (!names)
      return damaged(names.takeError());
    for (const Elf::Elf_Sym &symbol : *symbols) {
      auto name = symbol.getName(*names);
      if (!name)
        return damaged(name.takeError());
      if (!name->consume_back(".kd"))
        continue;
      if (*name == wanted)
        return symbol.st_value;
      if (!is_contained(others, *name))
        others.push_back(*name);
    }
  }
  return invalid("the code object has no kernel '" + wanted + "'; it has " +
                 (others.empty() ? "none" : join(others, ", ")));
}

static uint64_t getNumber(msgpack::DocNode node, uint64_t otherwise) {
  return !node.isEmpty() && node.getKind() == msgpack::Type::UInt
             ? node.getUInt()
             : otherwise;
}
static StringRef getString(msgpack::DocNode node) {
  return !node.isEmpty() && node.isString() ? node.getString() : "";
}
static msgpack::DocNode getField(msgpack::DocNode node, StringRef key) {
  return !node.isEmpty() && node.isMap() ? node.getMap()[key]
                                         : msgpack::DocNode();
}
static std::vector<msgpack::DocNode> getItems(msgpack::DocNode node) {
  if (node.isEmpty() || !node.isArray())
    return {};
  return {node.getArray().begin(), node.getArray().end()};
}

/// Skips one value. msgpack::Document crashes on a key that is no scalar.
static bool hasPlainKeys(msgpack::Reader &reader, bool isKey, unsigned depth) {
  msgpack::Object object;
  if (depth > 16 || !expectedToOptional(reader.read(object)).value_or(false))
    return false;
  if (isKey)
    return object.Kind == msgpack::Type::String;
  bool isMap = object.Kind == msgpack::Type::Map;
  if (!isMap && object.Kind != msgpack::Type::Array)
    return true;
  for (size_t i = 0; i < object.Length * (1 + isMap); ++i)
    if (!hasPlainKeys(reader, isMap && i % 2 == 0, depth + 1))
      return false;
  return true;
}

/// Returns false if `blob` is damaged.
static bool readMetadata(StringRef blob, Kernel &kernel) {
  msgpack::Reader reader(blob);
  msgpack::Document document;
  if (!hasPlainKeys(reader, /*isKey=*/false, 0) ||
      !document.readFromBlob(blob, /*Multi=*/false))
    return false;
  for (auto entry : getItems(getField(document.getRoot(), "amdhsa.kernels"))) {
    if (getString(getField(entry, ".symbol")) != kernel.name + ".kd")
      continue;
    for (auto arg : getItems(getField(entry, ".args")))
      kernel.arguments.push_back({getString(getField(arg, ".value_kind")).str(),
                                  getNumber(getField(arg, ".offset"), 0),
                                  getNumber(getField(arg, ".size"), 0)});
    kernel.kernargBytes =
        getNumber(getField(entry, ".kernarg_segment_size"), 0);
    kernel.maxWorkgroupSize =
        getNumber(getField(entry, ".max_flat_workgroup_size"), 1024);
    for (auto extent : getItems(getField(entry, ".reqd_workgroup_size")))
      kernel.requiredWorkgroupSize.push_back(getNumber(extent, 1));
  }
  return true;
}

static void countRegisters(Kernel &kernel) {
  const Chip &chip = *kernel.chip;
  const auto &descriptor = kernel.descriptor;
  if (chip.isRdna() && (descriptor.kernel_code_properties >> 10 & 1))
    kernel.waveSize = 32;
  // WGP mode, or on CDNA a split workgroup.
  kernel.spansCus =
      (chip.pairsCus() && (descriptor.compute_pgm_rsrc1 >> 29 & 1)) ||
      (chip.hasUnifiedAgprs() && (descriptor.compute_pgm_rsrc3 >> 16 & 1));
  unsigned block = chip.is(Family::Gfx1250)                          ? 16
                   : kernel.waveSize == 32 || chip.hasUnifiedAgprs() ? 8
                                                                     : 4;
  unsigned total = ((descriptor.compute_pgm_rsrc1 & 63) + 1) * block;
  kernel.chargedVgprs = total;
  kernel.vgprs = kernel.accumOffset = std::min(total, chip.getMaxVgprs());
  if (chip.hasUnifiedAgprs()) {
    kernel.accumOffset =
        std::min(total, 4 * ((descriptor.compute_pgm_rsrc3 & 63) + 1));
    kernel.agprs = std::min(total - kernel.accumOffset, 256u);
  } else if (chip.hasSeparateAgprs()) {
    kernel.agprs = kernel.vgprs;
  }
}

static Error checkHeader(const Elf::Elf_Ehdr &header, Kernel &kernel) {
  if (header.e_machine != ELF::EM_AMDGPU)
    return invalid("the code object is an ELF file, but not for an AMD GPU");
  if (header.e_type != ELF::ET_DYN)
    return invalid("the code object is not linked; run 'ld.lld -shared' on it");
  kernel.chip = findChipByElfMachine(header.e_flags & ELF::EF_AMDGPU_MACH);
  if (!kernel.chip)
    return unsupported("the code object is for a chip that is not simulated; "
                       "these are: " +
                       listChips());
  unsigned ecc = header.e_flags & ELF::EF_AMDGPU_FEATURE_SRAMECC_V4;
  kernel.mayHaveEcc = ecc == ELF::EF_AMDGPU_FEATURE_SRAMECC_ANY_V4 ||
                      ecc == ELF::EF_AMDGPU_FEATURE_SRAMECC_ON_V4;
  return Error::success();
}

uint64_t Kernel::getLoadedValue(uint64_t offset, unsigned bytes) const {
  ArrayRef<uint8_t> data = getWorkspaceData();
  uint64_t value = 0;
  if (offset < data.size())
    std::memcpy(&value, &data[offset],
                std::min<uint64_t>(bytes, data.size() - offset));
  return value;
}

Expected<Kernel> pumice::sim::loadKernel(ArrayRef<uint8_t> codeObject,
                                         StringRef symbol) {
  // The ELF reader needs aligned bytes, which the caller's may not be.
  std::vector<uint8_t> aligned = codeObject.vec();
  StringRef bytes = toStringRef(aligned);
  if (bytes.starts_with("__CLANG_OFFLOAD_BUNDLE__"))
    return invalid("the code object is an offload bundle; compile it with "
                   "--no-gpu-bundle-output");
  if (!bytes.starts_with("\177ELF"))
    return invalid("the code object is not an ELF file");
  Expected<Elf> elf = Elf::create(bytes);
  if (!elf)
    return damaged(elf.takeError());

  Kernel kernel;
  kernel.name = symbol;
  if (Error error = checkHeader(elf->getHeader(), kernel))
    return error;
  auto segments = elf->program_headers();
  if (!segments)
    return damaged(segments.takeError());
  if (Error error = mapSegments(*elf, *segments, kernel))
    return error;
  auto sections = elf->sections();
  if (!sections)
    return damaged(sections.takeError());
  for (const Elf::Elf_Shdr &section : *sections) {
    if (section.sh_type == ELF::SHT_RELA && (section.sh_flags & ELF::SHF_ALLOC))
      if (Error error = relocate(*elf, section, kernel))
        return error;
    if (section.sh_type != ELF::SHT_NOTE)
      continue;
    Error error = Error::success();
    bool isSound = true;
    for (const Elf::Elf_Note &note : elf->notes(section, error))
      if (note.getType() == ELF::NT_AMDGPU_METADATA)
        isSound &= readMetadata(note.getDescAsStringRef(4), kernel);
    if (error)
      return damaged(std::move(error));
    if (!isSound)
      return damaged("its metadata cannot be read");
  }

  Expected<uint64_t> address = findDescriptor(*elf, *sections, symbol);
  if (!address)
    return address.takeError();
  if (*address > kMaxImageBytes ||
      *address + sizeof(kernel.descriptor) > kernel.image.size())
    return damaged("the kernel descriptor is outside the segments");
  std::memcpy(&kernel.descriptor, &kernel.image[*address],
              sizeof(kernel.descriptor));
  countRegisters(kernel);
  if (kernel.descriptor.kernarg_size)
    kernel.kernargBytes = kernel.descriptor.kernarg_size;

  kernel.entry = *address + kernel.descriptor.kernel_code_entry_byte_offset;
  for (const Elf::Elf_Phdr &segment : *segments)
    if (segment.p_type == ELF::PT_LOAD && (segment.p_flags & ELF::PF_X) &&
        kernel.entry - segment.p_vaddr < segment.p_filesz) {
      if (segment.p_filesz > kMaxCodeMiB << 20)
        return unsupported("the code object has over " + Twine(kMaxCodeMiB) +
                           " MiB of instructions; link the kernel alone");
      kernel.codeBegin = segment.p_vaddr;
      kernel.codeEnd = segment.p_vaddr + segment.p_filesz;
      return kernel;
    }
  return damaged("the kernel's entry is outside the code");
}
