"""The app. A key becomes a new Desk (`commands`), and a Desk becomes lines (`frame`); `driver` joins the two."""
