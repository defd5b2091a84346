"""The tools of MCP servers, over streamable HTTP or in the sandbox."""
