"""Tables made from other tables."""
