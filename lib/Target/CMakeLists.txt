add_pumice_library(PumiceTarget
  Target.cpp

  LINK
  PumiceSupport
)

add_subdirectory(CodeGen)
