sarek_tool(sarek-opt USES SarekToolSupport)
