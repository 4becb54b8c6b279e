add_pumice_library(PumiceMIGraphXToRock MLIR
  Arithmetic.cpp
  Checks.cpp
  Contractions.cpp
  Description.cpp
  Importer.cpp
  Literals.cpp
  MIGraphXToRock.cpp
  Views.cpp

  LINK
  PumiceMIGraphXAnalysis
  PumiceRock
)
