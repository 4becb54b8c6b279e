add_subdirectory(Reference)
add_subdirectory(Simulator)
