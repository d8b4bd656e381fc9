"""The five stages of an agent's work, and the proposals they queue."""
