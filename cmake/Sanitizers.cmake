set(SAREK_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined")
if(NOT SAREK_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "SAREK_SANITIZE needs Clang")
endif()

string(REPLACE ";" "," sanitizers "${SAREK_SANITIZE}")
# The check of function types reads the bytes before a function, which a program's code lacks.
add_compile_options(-fsanitize=${sanitizers} -fno-sanitize=function -fno-sanitize-recover=all
                    -fno-omit-frame-pointer -gline-tables-only)
# The runtime is shared, so that Python and mlir-opt can preload it.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib/linux
                OUTPUT_VARIABLE SAREK_SANITIZER_FOLDER OUTPUT_STRIP_TRAILING_WHITESPACE)
add_link_options(-fsanitize=${sanitizers} -shared-libsan LINKER:-rpath,${SAREK_SANITIZER_FOLDER})

# The tests link libraries and programs with this.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/libexec/sanitized-cc CONTENT "#!/bin/sh
exec ${CMAKE_C_COMPILER} -fsanitize=${sanitizers} -shared-libsan -Qunused-arguments \\
  -Wl,-rpath,${SAREK_SANITIZER_FOLDER} \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
