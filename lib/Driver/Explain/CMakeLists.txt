add_pumice_library(PumiceExplain MLIR
  Explain.cpp
  Html.cpp
  Memory.cpp
  Places.cpp
  Roofline.cpp
  Speed.cpp
  Text.cpp

  LINK
  PumiceDriver
)
