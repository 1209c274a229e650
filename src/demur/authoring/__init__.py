"""Help with writing rules: trying them on decided runs, and having a model draft them."""
