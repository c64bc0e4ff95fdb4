# The extension module alone, for a Python other than the build's. scripts/bundle.sh builds this.
cmake_minimum_required(VERSION 3.25)
project(SarekOtherPython LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

add_library(Sarek SHARED IMPORTED)
set_target_properties(Sarek PROPERTIES IMPORTED_LOCATION ${SAREK_LIBRARY})
target_include_directories(Sarek INTERFACE ../../include)
add_subdirectory(../../python python)
