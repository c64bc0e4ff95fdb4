# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/sarek/is && cmake --build build && build/discs
cmake_minimum_required(VERSION 3.25)
project(Discs LANGUAGES CXX)

find_package(Sarek 0.1 REQUIRED COMPONENTS MLIR)

add_executable(discs Discs.cpp)
target_link_libraries(discs PRIVATE Sarek::MLIR)
