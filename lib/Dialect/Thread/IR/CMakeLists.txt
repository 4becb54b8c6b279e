pumice_tablegen(Dialect/Thread/IR/Thread.td
  ThreadDialect.h.inc "-gen-dialect-decls -dialect=thread"
  ThreadDialect.cpp.inc "-gen-dialect-defs -dialect=thread"
  ThreadEnums.h.inc -gen-enum-decls
  ThreadEnums.cpp.inc -gen-enum-defs
  ThreadAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=thread"
  ThreadAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=thread"
)

add_pumice_library(PumiceThread MLIR
  ThreadBuilder.cpp
  ThreadDialect.cpp

  LINK
  PumiceSupport
)
