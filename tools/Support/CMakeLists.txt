# What the command-line tools share.
sarek_library(SarekToolSupport USES SarekCompiler)
target_include_directories(SarekToolSupport PUBLIC ${PROJECT_SOURCE_DIR}/tools)
