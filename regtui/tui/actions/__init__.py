"""What the keys do: each action changes the UiState or a pane, and may reply."""
