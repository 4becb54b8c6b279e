# The `pumice` tool's own objects, with one pass wrapped.
add_pumice_executable(pumice-planted MLIR
  PlantedFaults.cpp
  $<TARGET_OBJECTS:pumice>

  LINK
  PumiceCommands
)
target_link_options(pumice-planted PRIVATE
  LINKER:--wrap=_ZN6pumice4tile20createInsertBarriersEv)
add_dependencies(pumice-test-depends pumice-planted)
