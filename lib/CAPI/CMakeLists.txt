sarek_library(SarekCAPI OBJECT USES SarekCompiler)
