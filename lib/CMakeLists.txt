add_subdirectory(Support)
add_subdirectory(Runtime)
add_subdirectory(Dialect/MIGraphX/IR)
