add_subdirectory(MIGraphX/IR)
add_subdirectory(Rock/IR)
add_subdirectory(Tile/IR)
add_subdirectory(Tile/Transforms)
