"""One project's agents, views and targets, and finding other projects."""
