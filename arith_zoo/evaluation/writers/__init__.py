"""Writing problems, failures and harness tasks for other programs."""
