"""A run of the indexer, which brings every pass together."""
