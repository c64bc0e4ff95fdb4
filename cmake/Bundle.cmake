# The target `dist` links the tools again, from the same objects but with static MLIR and LLVM, and
# packs them into dist/sarek.tar.xz.
add_custom_target(dist
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/bundle.sh ${PROJECT_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}
          ${Python3_EXECUTABLE}
  USES_TERMINAL)

# sarek_bundle(TARGET FOLDER) adds an executable, whose objects are TARGET-objects, to the bundle.
function(sarek_bundle name folder)
  add_executable(${name}-bundled EXCLUDE_FROM_ALL)
  set_target_properties(${name}-bundled PROPERTIES
    SAREK_STATIC_MLIR ON
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/relinked/${folder}
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN/../lib)
  target_link_libraries(${name}-bundled PRIVATE ${name}-objects)
  # Only lld takes archives in any order. LLVM's symbols are hidden from drivers that have their own.
  target_link_options(${name}-bundled PRIVATE -fuse-ld=lld
    LINKER:--gc-sections,--strip-all,--exclude-libs=ALL,-z,pack-relative-relocs)
  add_dependencies(dist ${name}-bundled)
endfunction()
