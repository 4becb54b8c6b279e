add_pumice_library(PumiceThreadKernel MLIR
  BufferAccesses.cpp
  ThreadKernel.cpp
  Translation.cpp

  LINK
  PumiceCodeGen
  PumiceTile
  PumiceWaveSize
)
