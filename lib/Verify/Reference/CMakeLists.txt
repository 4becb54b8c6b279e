add_pumice_library(PumiceReference MLIR
  Cache.cpp
  Contraction.cpp
  Data.cpp
  Elementwise.cpp
  Evaluate.cpp
  Format.cpp
  Inputs.cpp
  Interval.cpp
  Reduction.cpp
  Softmax.cpp
  Tensor.cpp
  Uses.cpp

  LINK
  PumiceMIGraphX
  PumiceSupport
)
