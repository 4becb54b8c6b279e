// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/Tile/Transforms/Remarks.h"

#include "mlir/IR/Remarks.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

bool tile::hasListener(Operation *op) {
  return op->getContext()->getRemarkEngine() != nullptr;
}

void tile::report(Location loc, StringRef category, StringRef name,
                  const Twine &sentence, ArrayRef<NamedLayout> layouts) {
  auto remark =
      remark::analysis(loc, remark::RemarkOpts::name(name).category(category));
  remark << StringRef(sentence.str());
  for (const NamedLayout &named : layouts)
    remark << remark::detail::Remark::Arg(
        named.name, LayoutAttr::get(loc.getContext(), named.layout));
}

std::string tile::describeTile(Value tile) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (int64_t extent : getShape(tile))
    if (extent > 1)
      os << extent << 'x';
  if (text.empty())
    os << "1x";
  os << getElementTypeOrSelf(tile);
  return text;
}

std::string tile::countOf(int64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}
