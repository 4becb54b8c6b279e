add_pumice_library(PumiceMIGraphXAnalysis MLIR
  Equations.cpp
  Hints.cpp
  Sizes.cpp
  Solver.cpp
  Specialize.cpp
  Strides.cpp
  Typical.cpp

  LINK
  PumiceAlgebra
  PumiceDiagnostics
  PumiceMIGraphX
  PumiceSupport
)
