sarek_tool(sarek-run USES SarekToolSupport)
