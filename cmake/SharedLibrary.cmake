# lib/libSarek.so: the dialect, the compiler, the runtime and the C API, on the shared MLIR.

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld SAREK_HAS_LLD)
if(SAREK_HAS_LLD)
  add_link_options(-fuse-ld=lld)
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.c CONTENT "")

function(sarek_shared_library name folder exports)
  add_library(${name} SHARED ${ARGN} ${PROJECT_BINARY_DIR}/Empty.c)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME Sarek LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:include>)
  # Linking the target SarekCAPI would name SarekCompiler, a whole archive, twice.
  target_link_libraries(${name} PRIVATE $<TARGET_OBJECTS:SarekCAPI> SarekCompiler)
  add_dependencies(${name} SarekCAPI)
  # Threads of the runtime outlive a dlclose.
  target_link_options(${name} PRIVATE LINKER:--gc-sections,-z,defs,-z,nodelete
                      LINKER:--version-script=${PROJECT_BINARY_DIR}/${exports})
  set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${PROJECT_BINARY_DIR}/${exports})
  add_dependencies(${name} sarek-data)
endfunction()

sarek_shared_library(Sarek ${PROJECT_BINARY_DIR}/lib Sarek.map)
# The installed headers declare functions of these two that nothing here calls.
set_target_properties(Sarek PROPERTIES LINK_LIBRARY_OVERRIDE_SarekCompiler WHOLE_ARCHIVE
                                       LINK_LIBRARY_OVERRIDE_SarekDialect WHOLE_ARCHIVE)
# Data stays preemptible: MLIR tells types and traits apart by the addresses of inline variables.
target_link_options(Sarek PRIVATE LINKER:-Bsymbolic-functions)
