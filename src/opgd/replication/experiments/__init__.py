"""The experiments of the config: batches of seeds, their summaries, and a user's figure."""
