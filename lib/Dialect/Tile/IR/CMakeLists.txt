pumice_tablegen(Dialect/Tile/IR/TileOps.td
  TileDialect.h.inc "-gen-dialect-decls -dialect=tile"
  TileDialect.cpp.inc "-gen-dialect-defs -dialect=tile"
  TileInterfaces.h.inc -gen-op-interface-decls
  TileInterfaces.cpp.inc -gen-op-interface-defs
  TileAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=tile"
  TileAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=tile"
  TileTypes.h.inc "-gen-typedef-decls -typedefs-dialect=tile"
  TileTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=tile"
  TileOps.h.inc -gen-op-decls
  TileOps.cpp.inc -gen-op-defs
)

add_pumice_library(PumiceTile MLIR
  TileDialect.cpp
  TileOps.cpp
  TileUtils.cpp

  LINK
  PumiceRock
)
