"""The one flow for every kind of item: probes, the panel, the route and the ledger."""
