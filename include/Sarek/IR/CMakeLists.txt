include_directories(${MLIR_INCLUDE_DIRS} ${PROJECT_SOURCE_DIR}/include)

set(LLVM_TARGET_DEFINITIONS Dialect.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs)

set(LLVM_TARGET_DEFINITIONS Enums.td)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)

file(GLOB op_groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *Ops.td)
foreach(definitions ${op_groups})
  cmake_path(GET definitions STEM group)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  mlir_tablegen(${group}.h.inc -gen-op-decls)
  mlir_tablegen(${group}.cpp.inc -gen-op-defs)
endforeach()

# What is installed of the one group that also has ops which only the compiler makes.
set(LLVM_TARGET_DEFINITIONS DerivativeOps.td)
mlir_tablegen(PublicDerivativeOps.h.inc -gen-op-decls "-op-include-regex='vjp|jvp|stop_gradient'")

add_custom_target(SarekGenerated DEPENDS ${TABLEGEN_OUTPUT})
