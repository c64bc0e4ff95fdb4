# Finds MLIR 22 and defines SarekMLIR, the target through which everything else uses it.
# Set MLIR_DIR to use a build of your own.
find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --cmakedir OUTPUT_VARIABLE llvm_cmake_dir
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(MLIR 22.1 REQUIRED CONFIG HINTS ${llvm_cmake_dir}/../mlir)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

add_library(SarekMLIR INTERFACE)
target_include_directories(SarekMLIR SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# Not mlir_target_link_libraries, which adds static copies of what these hold.
target_link_libraries(SarekMLIR INTERFACE MLIR LLVM)
