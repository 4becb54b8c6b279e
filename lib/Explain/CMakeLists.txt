add_pumice_library(PumiceExplain MLIR
  Explain.cpp
  Html.cpp
  RegisterUse.cpp
  Text.cpp

  LINK
  PumicePipelines
)
