pumice_tablegen(Dialect/Thread/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name Thread")

add_pumice_library(PumiceThreadTransforms MLIR
  Effects.cpp
  LowerControlFlow.cpp
  RemoveDeadCode.cpp
  ScheduleInstructions.cpp

  LINK
  PumiceRock
  PumiceThread
)
