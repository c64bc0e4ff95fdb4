sarek_tool(sarek-run USES SarekCompiler)
