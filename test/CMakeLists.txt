find_package(GTest CONFIG)
if(NOT GTest_FOUND OR NOT Python3_FOUND)
  message(FATAL_ERROR "The tests need GoogleTest and Python 3.11 or later. "
                      "Run scripts/setup.sh, or set SAREK_BUILD_TESTS=OFF.")
endif()

add_subdirectory(Unit)

configure_file(sarek-lit.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sarek-lit @ONLY)

add_custom_target(check-sarek COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sarek-lit -sv
                                      ${CMAKE_CURRENT_SOURCE_DIR} USES_TERMINAL)
add_dependencies(check-sarek sarek-tools sarek-unit-tests SarekPlugin)
