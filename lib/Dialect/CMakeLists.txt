sarek_library(SarekDialect)
