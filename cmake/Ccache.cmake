# Compiles through ccache, unless a launcher is given. Every checkout that builds in a folder of the
# same name shares its results, and so does the build of a wheel.
find_program(SAREK_CCACHE ccache)
if(SAREK_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_DEPEND=1 CCACHE_PCH_EXTSUM=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${SAREK_CCACHE})

  # The precompiled header holds its own path, so it is never shared. Its users are told apart by
  # this file, in place of its bytes.
  file(TIMESTAMP ${MLIR_DIR}/MLIRConfig.cmake mlir_built UTC)
  file(CONFIGURE OUTPUT CMakeFiles/SarekPrecompiled.dir/cmake_pch.hxx.pch.sum
       CONTENT "${MLIR_DIR} ${LLVM_PACKAGE_VERSION} ${mlir_built}\n")
  set_target_properties(SarekPrecompiled PROPERTIES CXX_COMPILER_LAUNCHER "")
endif()
