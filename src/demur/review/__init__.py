"""Working the queue, and explaining an outcome."""
