add_subdirectory(pumice)
add_subdirectory(pumice-opt)
