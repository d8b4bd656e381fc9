"""The chats of a project, whichever agent held them, and what can be learnt from them."""
