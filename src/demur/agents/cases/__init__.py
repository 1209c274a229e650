"""Cases that are run again and again: the effects of a run, held against approved runs and repeats."""
