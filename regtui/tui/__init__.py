"""The app. A key names an action (`commands`), which records a State; the panes ask `worker` to show it."""
