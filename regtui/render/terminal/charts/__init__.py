"""Pictures as terminal lines."""
