sarek_tool(sarek-opt USES SarekCompiler)
