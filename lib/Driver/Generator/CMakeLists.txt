add_pumice_library(PumiceGenerator
  Attention.cpp
  Convolution.cpp
  ConvolutionFlags.cpp
  Dynamic.cpp
  Gemm.cpp
  Generator.cpp
  ModuleWriter.cpp
  ProblemLine.cpp

  LINK
  PumiceSupport
  PumiceTarget
)
