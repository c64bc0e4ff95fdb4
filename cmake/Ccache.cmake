# Compiles through ccache, unless a launcher is given. Every checkout that builds in a folder of the
# same name shares its results, and so does the build of a wheel.
find_program(SAREK_CCACHE ccache)
if(SAREK_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # The precompiled header holds its own path, so it is never shared. ccache tells its users apart
  # by the .sum file in place of its bytes, and overlooks where it lies.
  set(header ${PROJECT_BINARY_DIR}/CMakeFiles/SarekPrecompiled.dir/cmake_pch.hxx)
  get_target_property(included SarekPrecompiled PRECOMPILE_HEADERS)
  file(TIMESTAMP ${MLIR_DIR}/MLIRConfig.cmake mlir_built UTC)
  file(WRITE ${header}.pch.sum "${MLIR_DIR} ${LLVM_PACKAGE_VERSION} ${mlir_built} ${included}\n")

  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_DEPEND=1 CCACHE_PCH_EXTSUM=1 "CCACHE_IGNOREOPTIONS=-Xclang ${header}"
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${SAREK_CCACHE})
endif()
