# Finds the Python that runs the tests: Python3_EXECUTABLE, else the environment that
# scripts/setup.sh makes, else the system's.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/venv-path.sh OUTPUT_VARIABLE SAREK_VENV
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT Python3_EXECUTABLE AND EXISTS ${SAREK_VENV}/bin/python3)
  set(Python3_EXECUTABLE ${SAREK_VENV}/bin/python3)
endif()
find_package(Python3 3.11 COMPONENTS Interpreter)
