"""The tools with which a language model reads an index, whether over MCP or in LangChain."""
