"""The app. A key makes a new Desk (`commands`), a Desk makes lines (`frame`), and `driver` joins them."""
