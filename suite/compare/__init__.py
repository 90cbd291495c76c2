"""The cells that cross-validate learners on a table, and what their rows say."""
