pumice_tablegen(Dialect/MIGraphX/IR/MIGraphX.td
  MIGraphXDialect.h.inc -gen-dialect-decls
  MIGraphXDialect.cpp.inc -gen-dialect-defs
  MIGraphXTypes.h.inc -gen-typedef-decls
  MIGraphXTypes.cpp.inc -gen-typedef-defs
  MIGraphXOps.h.inc -gen-op-decls
  MIGraphXOps.cpp.inc -gen-op-defs
)

add_pumice_library(PumiceMIGraphX MLIR
  Contractions.cpp
  Dialect.cpp
  Ops.cpp
  ShapedType.cpp
)
