"""Second opinions: grounded look-ups, checkpoints, critique, and the tests of a model id."""
