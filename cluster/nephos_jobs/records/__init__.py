"""What is kept on disk: jobs, the journals of their attempts, and the history of the nodes."""
