add_pumice_library(PumiceMIGraphXToRock MLIR
  Arithmetic.cpp
  Checks.cpp
  Contractions.cpp
  Description.cpp
  Importer.cpp
  Literals.cpp
  MIGraphXToRock.cpp
  Overlap.cpp
  Views.cpp

  LINK
  PumiceMIGraphX
  PumiceRock
)
