"""The page and its HTTP API: FastAPI over `Library`."""
