sarek_library(SarekValues USES SarekDialect)
