"""Results as styled lines, drawn the same way by the commands and by the screen."""
