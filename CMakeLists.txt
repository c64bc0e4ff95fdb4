cmake_minimum_required(VERSION 3.25)

# pip offers the compiler that built Python. Sarek is tested with Clang.
if(SKBUILD AND NOT CMAKE_CXX_COMPILER)
  find_program(SAREK_CLANG clang++-22)
  if(SAREK_CLANG)
    set(CMAKE_C_COMPILER clang-22)
    set(CMAKE_CXX_COMPILER clang++-22)
  endif()
endif()

project(Sarek VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Whatever is installed finds its libraries beside itself, and those of other packages where they are.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(SAREK_BUILD_TESTS "Build the tests, which need GoogleTest, lit and NumPy" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(UseMLIR)
include(UsePython)
include(Libdevice)
include(SharedLibrary)
include(Standalone)
include(SarekTargets)
include(Ccache)

add_subdirectory(include/Sarek/IR)
add_subdirectory(lib)
add_subdirectory(tools)
if(SAREK_BUILD_TESTS)
  add_subdirectory(test)
endif()
include(Install)
