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
# Code that uses MLIR spends its time inside MLIR, so more would only slow the build.
target_compile_options(SarekMLIR INTERFACE $<$<CONFIG:Release>:-O1>)
target_include_directories(SarekMLIR SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# Not mlir_target_link_libraries, which adds static copies of what these hold.
set(shared_mlir MLIR LLVM)
# For targets with the property SAREK_STATIC_MLIR. The linker takes only the members they use.
file(GLOB static_mlir ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(APPEND static_mlir z zstd)
target_link_libraries(SarekMLIR INTERFACE
  "$<IF:$<BOOL:$<TARGET_PROPERTY:SAREK_STATIC_MLIR>>,${static_mlir},${shared_mlir}>")
