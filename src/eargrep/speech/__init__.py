"""Words with times: the second pass of indexing."""
