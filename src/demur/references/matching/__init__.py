"""Does a registry's record bear a reference out? Records and references in, a verdict out."""
