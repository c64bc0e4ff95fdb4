find_package(GTest CONFIG)
if(NOT GTest_FOUND OR NOT Python3_FOUND)
  message(FATAL_ERROR "The tests need GoogleTest and Python 3.11 or later. "
                      "Run scripts/setup.sh, or set SAREK_BUILD_TESTS=OFF.")
endif()

add_subdirectory(Fuzz)
add_subdirectory(Unit)

configure_file(sarek-lit.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sarek-lit @ONLY)

add_custom_target(check-sarek COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sarek-lit -sv
                                      ${CMAKE_CURRENT_SOURCE_DIR} USES_TERMINAL)
add_dependencies(check-sarek sarek-tools sarek-unit-tests SarekPlugin)
if(TARGET sarek-python)
  add_dependencies(check-sarek sarek-python)
endif()

# The tests build these against an installed copy. Here they meet the warnings and the linters.
add_library(SarekExampleC OBJECT ${PROJECT_SOURCE_DIR}/examples/embed-c/weigh.c)
target_link_libraries(SarekExampleC PRIVATE SarekOptions)
add_library(SarekExampleCpp OBJECT ${PROJECT_SOURCE_DIR}/examples/embed-cpp/Discs.cpp)
target_link_libraries(SarekExampleCpp PRIVATE SarekDialect)
target_precompile_headers(SarekExampleCpp REUSE_FROM SarekPrecompiled)

# The corpus's C++ program links the shared library, as a user's project does.
add_library(CppApi-objects OBJECT Compatibility/0.1/Inputs/CppApi.cpp)
target_link_libraries(CppApi-objects PUBLIC Sarek SarekOptions SarekMLIR)
target_precompile_headers(CppApi-objects REUSE_FROM SarekPrecompiled)
add_dependencies(CppApi-objects SarekGenerated)
add_executable(CppApi)
target_link_libraries(CppApi PRIVATE CppApi-objects)
set_target_properties(CppApi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
add_dependencies(check-sarek CppApi)
