"""One module for each screen, and the dialogs that several of them share."""
