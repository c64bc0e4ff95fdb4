sarek_tool(sarek-lsp-server USES SarekCompiler)
