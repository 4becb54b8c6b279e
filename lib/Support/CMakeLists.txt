add_pumice_library(PumiceSupport Error.cpp InputFile.cpp OutputFile.cpp)
