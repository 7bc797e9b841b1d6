"""The GitHub Action: one thread's conversation, in one process, without Redis."""
