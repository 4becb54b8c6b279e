add_pumice_library(PumiceReference MLIR
  Cache.cpp
  Chains.cpp
  Contraction.cpp
  Data.cpp
  Elementwise.cpp
  Evaluate.cpp
  Format.cpp
  Inputs.cpp
  Interval.cpp
  Pages.cpp
  Reduction.cpp
  Softmax.cpp
  SoftmaxForms.cpp
  Tensor.cpp
  Trace.cpp
  Uses.cpp

  LINK
  PumiceMIGraphX
  PumiceSupport
)
