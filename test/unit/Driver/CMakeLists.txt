add_pumice_unit_test(DriverTests MLIR LargeTensorsTest.cpp LINK PumiceDriver)
target_compile_definitions(DriverTests PRIVATE
  PUMICE_CORPUS="${PROJECT_SOURCE_DIR}/test/corpus")
