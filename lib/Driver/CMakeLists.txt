pumice_tablegen(Driver/Passes.td Passes.h.inc "-gen-pass-decls -name Driver")

add_pumice_library(PumiceDriver MLIR
  ClientPasses.cpp
  Compile.cpp
  Fit.cpp
  Input.cpp
  Launch.cpp
  ModuleInput.cpp
  Pipelines.cpp
  PrintSchedule.cpp
  SelectKernel.cpp
  TryConfigs.cpp

  LINK
  PumiceHip
  PumiceMIGraphXToRock
  PumiceRockToTile
  PumiceRuntime
  PumiceThreadToBinary
  PumiceThreadTransforms
  PumiceTileToThread
  PumiceTileTransforms
)

add_subdirectory(Explain)
add_subdirectory(Generator)
