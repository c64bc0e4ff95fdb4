# How Sarek's libraries and tools are declared.

add_library(SarekOptions INTERFACE)
target_include_directories(SarekOptions INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(SarekOptions SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/include)
target_compile_options(SarekOptions INTERFACE -Wall -Wextra -Wno-unused-parameter
                       -Wno-missing-field-initializers -ffunction-sections -fdata-sections)

# One precompiled header of upstream MLIR, shared by every target that uses MLIR.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(SarekPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(SarekPrecompiled PRIVATE SarekOptions SarekMLIR)
target_precompile_headers(SarekPrecompiled PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>)
# Without a time stamp in it, the header is the same on each build, and ccache can serve its users.
target_compile_options(SarekPrecompiled PRIVATE
                       "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# sarek_library(NAME [OBJECT] USES ...) builds the sources under this folder, against MLIR.
function(sarek_library name)
  cmake_parse_arguments(arg "OBJECT" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(arg_OBJECT)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  target_link_libraries(${name} PUBLIC SarekOptions SarekMLIR ${arg_USES})
  target_precompile_headers(${name} REUSE_FROM SarekPrecompiled)
  add_dependencies(${name} SarekGenerated)
endfunction()

# Builds what the compiler reads from share/sarek and lib/sarek when it runs.
add_custom_target(sarek-data)

add_custom_target(sarek-tools)

# sarek_tool(sarek-NAME USES ...) builds the sources under this folder into an executable. They
# define the C function sarek_NAME_main in place of main, so that one library can hold every tool.
function(sarek_tool name)
  sarek_library(${name}-objects OBJECT ${ARGN})
  string(MAKE_C_IDENTIFIER ${name}_main entry)
  set(main ${CMAKE_CURRENT_BINARY_DIR}/main.c)
  file(CONFIGURE OUTPUT ${main} CONTENT "int ${entry}(int, char **);
int main(int argc, char **argv) { return ${entry}(argc, argv); }\n")
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${name}-objects)
  add_dependencies(${name} sarek-data)
  add_dependencies(sarek-tools ${name})
  install(TARGETS ${name} EXPORT Sarek DESTINATION bin)

  target_link_libraries(SarekStandalone PRIVATE ${name}-objects)
  sarek_standalone_executable(${name} bin ${main})
endfunction()
