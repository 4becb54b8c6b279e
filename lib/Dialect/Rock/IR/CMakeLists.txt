pumice_tablegen(Dialect/Rock/IR/RockOps.td
  RockDialect.h.inc -gen-dialect-decls
  RockDialect.cpp.inc -gen-dialect-defs
  RockEnums.h.inc -gen-enum-decls
  RockEnums.cpp.inc -gen-enum-defs
  RockAttrs.h.inc -gen-attrdef-decls
  RockAttrs.cpp.inc -gen-attrdef-defs
  RockOps.h.inc -gen-op-decls
  RockOps.cpp.inc -gen-op-defs
)

add_pumice_library(PumiceRock MLIR
  KernelAttrs.cpp
  MapSyntax.cpp
  PerfConfig.cpp
  RockAttrs.cpp
  RockOps.cpp
  RockUtils.cpp
  Sizes.cpp

  LINK
  PumiceAlgebra
  PumiceDiagnostics
  PumiceTarget
)
