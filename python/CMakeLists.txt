# The Python package, in build/python/sarek: links to the sources, and the extension module.
if(NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/sarek)
file(MAKE_DIRECTORY ${package})
file(GLOB links ${package}/*)
foreach(link IN LISTS links)
  if(IS_SYMLINK ${link})
    file(REMOVE ${link})
  endif()
endforeach()
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sarek sarek/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sarek/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sarek ${sources})
target_link_libraries(_native PRIVATE Sarek)
target_compile_options(_native PRIVATE -Wall -Wextra -Wno-unused-parameter
                       -Wno-missing-field-initializers)
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_RPATH "$ORIGIN/lib:$ORIGIN/../../lib")
# Every call pays for this code, however the compiler behind it was built.
foreach(target _native nanobind-static)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
endforeach()
# The linters pass over nanobind's own sources.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_custom_target(sarek-python ALL DEPENDS _native)
