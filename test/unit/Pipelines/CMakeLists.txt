add_pumice_unit_test(PipelinesTests MLIR LargeTensorsTest.cpp LINK PumicePipelines)
target_compile_definitions(PipelinesTests PRIVATE
  PUMICE_CORPUS="${PROJECT_SOURCE_DIR}/test/corpus")
