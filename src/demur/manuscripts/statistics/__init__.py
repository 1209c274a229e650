"""Recomputes test results and means from the figures printed beside them."""
