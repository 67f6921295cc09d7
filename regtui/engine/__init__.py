"""Running reductions over partitions, within a memory budget."""
