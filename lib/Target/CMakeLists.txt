add_pumice_library(PumiceTarget
  Products.cpp
  Target.cpp

  LINK
  PumiceSupport
)

add_subdirectory(Backend)
add_subdirectory(CodeGen)
add_subdirectory(Hip)
add_subdirectory(ThreadKernel)
add_subdirectory(WaveSize)
