"""A module for each provider's API. Each imports its SDK, so none loads before its first call."""
