add_pumice_library(PumiceGenerator
  Attention.cpp
  Convolution.cpp
  ConvolutionFlags.cpp
  Gemm.cpp
  Generator.cpp
  ModuleWriter.cpp
  ProblemLine.cpp

  LINK
  PumiceSupport
  PumiceTarget
)
