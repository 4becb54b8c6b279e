pumice_tablegen(Dialect/Thread/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name Thread")

add_pumice_library(PumiceThreadTransforms MLIR
  Effects.cpp
  FirstReads.cpp
  LowerControlFlow.cpp
  Priorities.cpp
  RemoveDeadCode.cpp
  ScheduleInstructions.cpp

  LINK
  PumiceRock
  PumiceThread
)
