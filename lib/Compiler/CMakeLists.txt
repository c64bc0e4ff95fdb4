find_library(SLEEF_LIBRARY sleef REQUIRED)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)

sarek_library(SarekCompiler USES SarekConversion SarekInterpreter SarekRuntime SarekValues ${SLEEF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(SarekCompiler SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
