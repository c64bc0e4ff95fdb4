# The standalone form, for machines with no MLIR, in the build's folder `standalone`. Its
# libSarek.so is linked from the same objects but with static MLIR and LLVM, and holds the tools as
# well, so there is one copy of each. The wheel and the bundle are made of it.

set(SAREK_STANDALONE ${PROJECT_BINARY_DIR}/standalone)
set(standalone_link_options LINKER:--gc-sections,--strip-all,--as-needed,-z,pack-relative-relocs)

# LLVM's symbols are hidden from drivers and Python packages that have their own.
sarek_shared_library(SarekStandalone ${SAREK_STANDALONE}/lib Standalone.map EXCLUDE_FROM_ALL)
set_target_properties(SarekStandalone PROPERTIES SAREK_STATIC_MLIR ON BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH OFF)
# Only lld takes archives in any order.
target_link_options(SarekStandalone PRIVATE -fuse-ld=lld ${standalone_link_options})

add_custom_target(sarek-standalone)
add_custom_target(dist
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/bundle.sh ${PROJECT_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}
          ${Python3_EXECUTABLE} ${CMAKE_CXX_COMPILER}
  USES_TERMINAL)
add_dependencies(dist sarek-standalone)

# sarek_standalone_executable(NAME FOLDER SOURCE...) declares NAME-standalone.
function(sarek_standalone_executable name folder)
  add_executable(${name}-standalone EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name}-standalone PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${SAREK_STANDALONE}/${folder}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH_USE_LINK_PATH OFF)
  target_link_libraries(${name}-standalone PRIVATE SarekStandalone)
  target_link_options(${name}-standalone PRIVATE ${standalone_link_options})
  add_dependencies(sarek-standalone ${name}-standalone)
endfunction()
