add_pumice_executable(pumice-reference MLIR pumice-reference.cpp LINK PumiceRunner)
add_dependencies(pumice-test-depends pumice-reference)
