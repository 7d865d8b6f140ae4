"""The MCP server. Only `mantlet mcp` imports it, because the SDK takes about a second to load."""
