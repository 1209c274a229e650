"""What each probe tests, and how it has done."""
