"""What deserves pruning, and the plan that would fix it."""
