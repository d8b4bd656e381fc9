"""One module for each screen, and for each family of actions on the main one."""
