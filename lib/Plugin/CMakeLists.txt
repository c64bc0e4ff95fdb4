add_library(SarekPlugin MODULE Plugin.cpp)
target_link_libraries(SarekPlugin PRIVATE Sarek SarekOptions SarekMLIR)
target_compile_definitions(SarekPlugin PRIVATE SAREK_VERSION="${PROJECT_VERSION}")
set_target_properties(SarekPlugin PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(SarekPlugin SarekGenerated)
