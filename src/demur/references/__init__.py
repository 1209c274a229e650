"""References: parsing them, matching them to records, and the registries that hold those."""
