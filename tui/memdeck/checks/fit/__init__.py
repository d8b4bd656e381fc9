"""`fit`: what need not be in every chat, and the plan that moves it aside."""
