"""What the main page shows, as lines. Nothing here imports Textual, so it can be drawn first."""
