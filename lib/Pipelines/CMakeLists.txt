add_pumice_library(PumicePipelines MLIR
  Compile.cpp
  Pipelines.cpp

  LINK
  PumiceMIGraphXToRock
  PumiceRuntime
  PumiceThreadToBinary
  PumiceTileToThread
  PumiceTuning
)
