add_pumice_executable(pumice-compile-time MLIR CompileTime.cpp LINK PumiceDriver)
set_target_properties(pumice-compile-time PROPERTIES EXCLUDE_FROM_ALL ON)

add_executable(pumice-api-time EXCLUDE_FROM_ALL ApiTime.c)
target_link_libraries(pumice-api-time PRIVATE rockCompiler)

add_pumice_executable(pumice-estimate MLIR Estimate.cpp LINK PumiceDriver)
set_target_properties(pumice-estimate PROPERTIES EXCLUDE_FROM_ALL ON)
