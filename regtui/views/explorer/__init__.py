"""What the app shows around charts and tables."""
