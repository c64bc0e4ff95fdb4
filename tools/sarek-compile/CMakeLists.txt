sarek_tool(sarek-compile USES SarekToolSupport)
