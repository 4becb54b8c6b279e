pumice_tablegen(Target/Hip/Passes.td Passes.h.inc "-gen-pass-decls -name Hip")

add_pumice_library(PumiceHip MLIR
  Clang.cpp
  Declarations.cpp
  Errata.cpp
  Expressions.cpp
  Source.cpp
  Statements.cpp

  LINK
  PumiceThreadKernel
)

get_target_property(ocml_path ocml IMPORTED_LOCATION)
get_filename_component(device_libs ${ocml_path} DIRECTORY)
set_property(SOURCE Clang.cpp Source.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_DEVICE_LIBS="${device_libs}")
