// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns LLVM's relocatable object into the shared object that HIP loads.
//
// lld is a poor guest for this: it works on files, installs signal handlers,
// runs one link at a time, and resets every cl::opt of the process while other
// threads read them. One object that is complete and position-independent needs
// very little of a linker, so this file does that part. The loaded image is
// laid out as by `ld.lld -shared`, and a test compares the two byte for byte:
//
//   R    headers .note .dynsym .gnu.hash .hash .dynstr .rodata
//   R X  .text
//   R W  .dynamic
//   R W  .bss, if the kernel has a workspace

#include "Link.h"

#include "pumice/Support/Error.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::ELF;
using namespace pumice;

using Elf = object::ELF64LE;

static constexpr uint64_t kPageBytes = 4096;

template <typename T>
static void append(std::string &bytes, const T &value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof(value));
}

static uint32_t addString(std::string &table, StringRef text) {
  if (table.empty())
    table += '\0';
  uint32_t offset = table.size();
  table.append(text).push_back('\0');
  return offset;
}

namespace {
/// The sections of the output, in order.
enum Part : uint8_t {
  Null,
  Note,
  DynSym,
  GnuHash,
  Hash,
  DynStr,
  Rodata,
  Text,
  Dynamic,
  Bss,
  SymTab,
  StrTab,
  NumParts
};

struct Section {
  StringRef name;
  uint32_t type = SHT_NULL;
  uint64_t flags = 0, alignment = 0, entryBytes = 0;
  Part link = Null;
  std::string bytes = {};
  uint64_t address = 0, offset = 0;
  /// What it takes in memory but not in the file.
  uint64_t zeros = 0;

  uint64_t getSize() const { return bytes.size() + zeros; }
};

class Linker {
public:
  explicit Linker(const object::ELFFile<Elf> &input) : input(input) {}

  Expected<std::string> run();

private:
  Error readSections();
  void writeTables();
  void layOut();
  Error relocate(const Elf::Shdr &table);
  std::string writeFile();

  uint64_t getAddress(unsigned inputSection, uint64_t offset) const {
    auto [part, start] = places[inputSection];
    return sections[part].address + start + offset;
  }
  bool hasBss() const { return sections[Bss].zeros != 0; }
  unsigned getNumSegments() const { return 8 + hasBss(); }
  /// An empty .bss is left out, which moves the sections after it.
  unsigned getIndex(Part part) const {
    return part - (part > Bss && !hasBss());
  }
  bool isPlaced(const Elf::Sym &symbol) const {
    return symbol.st_shndx < places.size() &&
           places[symbol.st_shndx].first != Null;
  }
  StringRef getName(const Elf::Sym &symbol) const {
    return names.data() + symbol.st_name;
  }

  const object::ELFFile<Elf> &input;
  Elf::ShdrRange inputSections;
  Elf::SymRange symbols;
  StringRef names;
  /// Where each input section went.
  SmallVector<std::pair<Part, uint64_t>> places;
  unsigned numLocals = 1;

  std::array<Section, NumParts> sections = {{
      {""},
      {".note", SHT_NOTE, SHF_ALLOC, 4},
      {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf::Sym), DynStr},
      {".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, 8, 0, DynSym},
      {".hash", SHT_HASH, SHF_ALLOC, 4, 4, DynSym},
      {".dynstr", SHT_STRTAB, SHF_ALLOC, 1},
      {".rodata", SHT_PROGBITS, SHF_ALLOC, 1},
      {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 1},
      {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf::Dyn),
       DynStr},
      {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 1},
      {".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf::Sym), StrTab},
      {".strtab", SHT_STRTAB, 0, 1},
  }};
};
} // namespace

Error Linker::readSections() {
  if (Error error = input.sections().moveInto(inputSections))
    return error;
  places.resize(inputSections.size());
  for (auto [header, place] : zip(inputSections, places)) {
    if (header.sh_type == SHT_SYMTAB) {
      if (Error error = input.symbols(&header).moveInto(symbols))
        return error;
      if (Error error = input.getStringTableForSymtab(header).moveInto(names))
        return error;
    }
    if (!(header.sh_flags & SHF_ALLOC))
      continue;
    uint64_t alignment = std::max<uint64_t>(header.sh_addralign, 1);
    if (header.sh_type == SHT_NOBITS) {
      Section &bss = sections[Bss];
      bss.alignment = std::max(bss.alignment, alignment);
      place = {Bss, alignTo(bss.zeros, alignment)};
      bss.zeros = place.second + header.sh_size;
      continue;
    }
    if (header.sh_flags & SHF_WRITE)
      return unsupported("a kernel's writable globals must start as zeros");
    Expected<ArrayRef<uint8_t>> bytes = input.getSectionContents(header);
    if (!bytes)
      return bytes.takeError();
    Part part = header.sh_type == SHT_NOTE        ? Note
                : header.sh_flags & SHF_EXECINSTR ? Text
                                                  : Rodata;
    Section &section = sections[part];
    section.alignment = std::max(section.alignment, alignment);
    section.bytes.resize(alignTo(section.bytes.size(), alignment));
    place = {part, section.bytes.size()};
    section.bytes.append(bytes->begin(), bytes->end());
  }
  return Error::success();
}

/// Fills the sections that the input does not have. Their sizes do not depend
/// on the addresses that they hold.
void Linker::writeTables() {
  for (Part part : {DynSym, GnuHash, Hash, DynStr, Dynamic, SymTab, StrTab})
    sections[part].bytes.clear();
  auto addSymbol = [&](Part table, Elf::Sym symbol) {
    symbol.st_name =
        addString(sections[sections[table].link].bytes, getName(symbol));
    symbol.st_value = getAddress(symbol.st_shndx, symbol.st_value);
    symbol.st_shndx = places[symbol.st_shndx].first;
    append(sections[table].bytes, symbol);
  };
  sections[DynSym].bytes.resize(sizeof(Elf::Sym));
  sections[SymTab].bytes.resize(sizeof(Elf::Sym));
  SmallVector<StringRef> exported;
  for (const Elf::Sym &symbol : symbols) {
    if (!isPlaced(symbol) || symbol.getType() == STT_SECTION)
      continue;
    addSymbol(SymTab, symbol);
    if (symbol.getBinding() == STB_LOCAL) {
      numLocals = sections[SymTab].bytes.size() / sizeof(Elf::Sym);
    } else if (symbol.getVisibility() != STV_HIDDEN) {
      addSymbol(DynSym, symbol);
      exported.push_back(getName(symbol));
    }
  }

  // A kernel exports two symbols, so one bucket and one filter word suffice.
  constexpr uint32_t kFilterShift = 26;
  uint32_t count = exported.size() + 1;
  uint64_t filter = 0;
  SmallVector<uint32_t> buckets(count), chains(count), gnuChain = {1};
  for (auto [index, name] : enumerate(exported)) {
    chains[index + 1] =
        std::exchange(buckets[object::hashSysV(name) % count], index + 1);
    uint32_t hash = object::hashGnu(name);
    filter |= uint64_t(1) << hash % 64 | uint64_t(1)
                                             << (hash >> kFilterShift) % 64;
    gnuChain.push_back((hash & ~1U) | (index + 1 == exported.size()));
  }
  auto addWords = [&](Part part, ArrayRef<uint32_t> words) {
    for (uint32_t word : words)
      append(sections[part].bytes, Elf::Word(word));
  };
  addWords(GnuHash, {1, 1, 1, kFilterShift, Lo_32(filter), Hi_32(filter)});
  addWords(GnuHash, gnuChain);
  addWords(Hash, {count, count});
  addWords(Hash, buckets);
  addWords(Hash, chains);

  for (uint64_t word : std::initializer_list<uint64_t>{
           DT_SYMTAB, sections[DynSym].address, DT_SYMENT, sizeof(Elf::Sym),
           DT_STRTAB, sections[DynStr].address, DT_STRSZ,
           sections[DynStr].bytes.size(), DT_GNU_HASH,
           sections[GnuHash].address, DT_HASH, sections[Hash].address, DT_NULL,
           0})
    append(sections[Dynamic].bytes, Elf::Xword(word));
}

void Linker::layOut() {
  uint64_t offset = sizeof(Elf::Ehdr) + getNumSegments() * sizeof(Elf::Phdr);
  uint64_t address = offset;
  for (Section &section : drop_begin(sections)) {
    // A new segment starts on a new page, but the file stays dense.
    if (section.flags & (SHF_EXECINSTR | SHF_WRITE))
      address = alignTo(address, kPageBytes) + address % kPageBytes;
    address = alignTo(address, section.alignment);
    section.offset = alignTo(offset, section.alignment);
    section.address = section.flags & SHF_ALLOC ? address : 0;
    offset = section.offset + section.bytes.size();
    address += section.getSize();
  }
}

Error Linker::relocate(const Elf::Shdr &table) {
  auto [part, start] = places[table.sh_info];
  if (part == Null)
    return Error::success();
  Expected<Elf::RelaRange> relocations = input.relas(table);
  if (!relocations)
    return relocations.takeError();
  for (const Elf::Rela &relocation : *relocations) {
    const Elf::Sym &symbol = symbols[relocation.getSymbol(false)];
    if (!isPlaced(symbol))
      return invalid("the kernel uses '" + getName(symbol) +
                     "', which it does not define");
    uint64_t distance =
        getAddress(symbol.st_shndx, symbol.st_value + relocation.r_addend) -
        getAddress(table.sh_info, relocation.r_offset);
    char *field = &sections[part].bytes[start + relocation.r_offset];
    switch (uint32_t type = relocation.getType(false)) {
    case R_AMDGPU_REL32:
    case R_AMDGPU_REL32_LO:
      support::endian::write32le(field, Lo_32(distance));
      break;
    case R_AMDGPU_REL32_HI:
      support::endian::write32le(field, Hi_32(distance));
      break;
    case R_AMDGPU_REL64:
      support::endian::write64le(field, distance);
      break;
    default:
      return unsupported("'" + getName(symbol) + "' needs the relocation " +
                         input.getRelocationTypeName(type) +
                         "; give it internal linkage");
    }
  }
  return Error::success();
}

std::string Linker::writeFile() {
  std::string segments;
  auto addSegment = [&](uint32_t type, uint32_t flags, uint64_t offset,
                        uint64_t address, uint64_t bytes, uint64_t alignment,
                        uint64_t zeros = 0) {
    Elf::Phdr segment = {};
    segment.p_type = type;
    segment.p_flags = flags;
    segment.p_offset = offset;
    segment.p_vaddr = address;
    segment.p_paddr = address;
    segment.p_filesz = bytes;
    segment.p_memsz = bytes + zeros;
    segment.p_align = alignment;
    append(segments, segment);
  };
  auto cover = [&](uint32_t type, uint32_t flags, Part part, uint64_t alignment,
                   uint64_t zeros = 0) {
    addSegment(type, flags, sections[part].offset, sections[part].address,
               sections[part].bytes.size(), alignment, zeros);
  };
  // What becomes read-only after loading owns the rest of its page.
  uint64_t padding =
      -(sections[Dynamic].address + sections[Dynamic].getSize()) % kPageBytes;
  addSegment(PT_PHDR, PF_R, sizeof(Elf::Ehdr), sizeof(Elf::Ehdr),
             getNumSegments() * sizeof(Elf::Phdr), 8);
  addSegment(PT_LOAD, PF_R, 0, 0,
             sections[Rodata].offset + sections[Rodata].bytes.size(),
             kPageBytes);
  cover(PT_LOAD, PF_R | PF_X, Text, kPageBytes);
  cover(PT_LOAD, PF_R | PF_W, Dynamic, kPageBytes, padding);
  if (hasBss())
    cover(PT_LOAD, PF_R | PF_W, Bss, kPageBytes, sections[Bss].zeros);
  cover(PT_DYNAMIC, PF_R | PF_W, Dynamic, 8);
  cover(PT_GNU_RELRO, PF_R, Dynamic, 1, padding);
  addSegment(PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0);
  cover(PT_NOTE, PF_R, Note, 4);

  // The string table is last, so it can still grow by the sections' names.
  std::string file = std::string(sizeof(Elf::Ehdr), '\0') + segments;
  std::string headers(sizeof(Elf::Shdr), '\0');
  for (const Section &section : drop_begin(sections)) {
    if (section.type == SHT_NOBITS && !hasBss())
      continue;
    Elf::Shdr header = {};
    header.sh_name = addString(sections[StrTab].bytes, section.name);
    header.sh_type = section.type;
    header.sh_flags = section.flags;
    header.sh_addr = section.address;
    header.sh_offset = section.offset;
    header.sh_size = section.getSize();
    header.sh_link = getIndex(section.link);
    header.sh_info =
        section.type == SHT_SYMTAB ? numLocals : section.type == SHT_DYNSYM;
    header.sh_addralign = section.alignment;
    header.sh_entsize = section.entryBytes;
    append(headers, header);
    file.resize(section.offset);
    file += section.bytes;
  }
  file.resize(alignTo(file.size(), 8));

  Elf::Ehdr header = input.getHeader();
  header.e_type = ET_DYN;
  header.e_phoff = sizeof(Elf::Ehdr);
  header.e_phentsize = sizeof(Elf::Phdr);
  header.e_phnum = getNumSegments();
  header.e_shoff = file.size();
  header.e_shnum = getIndex(NumParts);
  header.e_shstrndx = getIndex(StrTab);
  std::memcpy(file.data(), &header, sizeof(header));
  return file + headers;
}

Expected<std::string> Linker::run() {
  if (Error error = readSections())
    return error;
  // Once for the tables' sizes, and once for the addresses in them.
  writeTables();
  layOut();
  writeTables();
  for (const Elf::Shdr &header : inputSections)
    if (header.sh_type == SHT_RELA)
      if (Error error = relocate(header))
        return error;
  return writeFile();
}

Expected<std::string> pumice::linkCodeObject(StringRef object) {
  Expected<object::ELFFile<Elf>> input = object::ELFFile<Elf>::create(object);
  if (!input)
    return input.takeError();
  return Linker(*input).run();
}
