add_pumice_library(PumiceDriver MLIR
  Compile.cpp
  Input.cpp
  Pipelines.cpp
  SelectKernel.cpp

  LINK
  PumiceHip
  PumiceMIGraphXToRock
  PumiceRuntime
  PumiceThreadToBinary
  PumiceThreadTransforms
  PumiceTileToThread
  PumiceTuning
)

add_subdirectory(Explain)
add_subdirectory(Generator)
