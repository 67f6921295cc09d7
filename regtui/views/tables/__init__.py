"""Views that are tables and sentences."""
