set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/mark.s)
set(hsaco ${CMAKE_CURRENT_BINARY_DIR}/mark.hsaco)
add_custom_command(OUTPUT ${hsaco} DEPENDS ${source}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-mc -triple=amdgcn-amd-amdhsa
    -mcpu=gfx942 -filetype=obj ${source} -o mark.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/ld.lld -shared mark.o -o ${hsaco})

add_pumice_unit_test(SimulatorTests
  MemoryTest.cpp NumericsTest.cpp SimulatorTest.cpp ${hsaco}
  LINK PumiceSimulator)
target_include_directories(SimulatorTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Verify/Simulator)
target_compile_definitions(SimulatorTests PRIVATE PUMICE_MARK_HSACO="${hsaco}")
