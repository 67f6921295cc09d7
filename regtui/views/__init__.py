"""Pure functions from an Analysis to blocks: tables, charts and prose."""
