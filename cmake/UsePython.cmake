# Finds the Python of the package and the tests: Python3_EXECUTABLE, else the environment that
# scripts/setup.sh makes, else the system's.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv-path.sh OUTPUT_VARIABLE SAREK_VENV
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT Python3_EXECUTABLE AND EXISTS ${SAREK_VENV}/bin/python3)
  set(Python3_EXECUTABLE ${SAREK_VENV}/bin/python3)
endif()
find_package(Python3 3.11 COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(Python3_Development.Module_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -m nanobind --version
                  OUTPUT_VARIABLE SAREK_HAS_NANOBIND ERROR_QUIET)
endif()
