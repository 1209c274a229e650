"""The probes that recompute tests, intervals and means from the figures printed beside them."""
