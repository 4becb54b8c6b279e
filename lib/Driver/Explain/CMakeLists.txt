add_pumice_library(PumiceExplain MLIR
  Explain.cpp
  Html.cpp
  Text.cpp

  LINK
  PumiceDriver
)
