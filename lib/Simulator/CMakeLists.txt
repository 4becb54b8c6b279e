add_pumice_library(PumiceSimulator
  Chip.cpp
  CodeObject.cpp
  Dispatch.cpp
  Hazards/GlobalLog.cpp
  Hazards/GlobalRaces.cpp
  Hazards/LdsRaces.cpp
  Hazards/PendingLoads.cpp
  Hazards/PendingTranslations.cpp
  Isa/Addressing.cpp
  Isa/CachePolicy.cpp
  Isa/Control.cpp
  Isa/CrossLane.cpp
  Isa/Disassembler.cpp
  Isa/FloatOps.cpp
  Isa/IntegerOps.cpp
  Isa/Lds.cpp
  Isa/Matrix.cpp
  Isa/PollingLoops.cpp
  Isa/Program.cpp
  Isa/Scalar.cpp
  Isa/ScalarMemory.cpp
  Isa/Syntax.cpp
  Isa/Transfer.cpp
  Isa/TruncatingDot.cpp
  Isa/VectorAlu.cpp
  Isa/VectorDecode.cpp
  Isa/VectorMemory.cpp
  Memory.cpp
  Model/LaunchModel.cpp
  Model/Machine.cpp
  Model/MemoryPipe.cpp
  Model/UnitModel.cpp
  Model/WorkProbe.cpp
  Numerics.cpp
  Runner.cpp
  Simulator.cpp
  Stats.cpp
  Workgroup.cpp

  LINK
  PumiceSupport
)
add_subdirectory(WaitStates)
target_include_directories(PumiceSimulator PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Where an instruction rounds twice, the host must not fuse the two steps.
target_compile_options(PumiceSimulator PRIVATE -ffp-contract=off -fno-math-errno)
target_precompile_headers(PumiceSimulator PRIVATE Pch.h)
