add_pumice_library(PumiceThreadToBinary MLIR
  ThreadToBinary.cpp

  LINK
  PumiceThreadKernel
)
