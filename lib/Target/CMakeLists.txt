add_pumice_library(PumiceTarget
  Products.cpp
  Target.cpp

  LINK
  PumiceSupport
)

add_subdirectory(CodeGen)
add_subdirectory(Hip)
add_subdirectory(WaveSize)
