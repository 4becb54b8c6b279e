// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/RegisterUse.h"

#include "pumice/Support/Error.h"
#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace pumice;

static Expected<StringRef> findMetadata(StringRef codeObject) {
  auto file = object::ELF64LEFile::create(codeObject);
  if (!file)
    return file.takeError();
  auto sections = file->sections();
  if (!sections)
    return sections.takeError();
  StringRef metadata;
  for (const auto &section : *sections) {
    if (section.sh_type != ELF::SHT_NOTE)
      continue;
    Error error = Error::success();
    for (const auto &note : file->notes(section, error))
      if (note.getType() == ELF::NT_AMDGPU_METADATA)
        metadata = note.getDescAsStringRef(section.sh_addralign);
    if (error)
      return error;
  }
  return metadata;
}

Expected<RegisterUse> RegisterUse::read(StringRef codeObject) {
  Expected<StringRef> metadata = findMetadata(codeObject);
  if (!metadata)
    return metadata.takeError();
  msgpack::Document document;
  if (!document.readFromBlob(*metadata, /*Multi=*/false))
    return invalid("the code object has no metadata");
  msgpack::MapDocNode kernel = document.getRoot()
                                   .getMap(/*Convert=*/true)["amdhsa.kernels"]
                                   .getArray(/*Convert=*/true)[0]
                                   .getMap(/*Convert=*/true);
  bool isComplete = true;
  auto get = [&](StringRef key) -> unsigned {
    msgpack::DocNode node = kernel[key];
    isComplete &= node.getKind() == msgpack::Type::UInt;
    return isComplete ? node.getUInt() : 0;
  };
  RegisterUse use{get(".vgpr_count"), get(".sgpr_count"),
                  get(".vgpr_spill_count"), get(".private_segment_fixed_size")};
  if (!isComplete)
    return invalid("the code object's metadata has no register counts");
  return use;
}
