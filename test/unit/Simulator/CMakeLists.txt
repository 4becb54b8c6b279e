foreach(name count mark)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/${name}.s)
  set(hsaco ${CMAKE_CURRENT_BINARY_DIR}/${name}.hsaco)
  add_custom_command(OUTPUT ${hsaco} DEPENDS ${source}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-mc -triple=amdgcn-amd-amdhsa
      -mcpu=gfx942 -filetype=obj ${source} -o ${name}.o
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/ld.lld -shared ${name}.o -o ${hsaco})
  list(APPEND hsacos ${hsaco})
endforeach()

add_pumice_unit_test(SimulatorTests
  MemoryTest.cpp NumericsTest.cpp SimulatorTest.cpp WorkspaceTest.cpp ${hsacos}
  LINK PumiceDevice PumiceSimulator)
target_include_directories(SimulatorTests PRIVATE ${PROJECT_SOURCE_DIR}/lib/Verify/Simulator)
target_compile_definitions(SimulatorTests PRIVATE
  PUMICE_HSACO_DIR="${CMAKE_CURRENT_BINARY_DIR}")
