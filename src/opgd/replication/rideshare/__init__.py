"""The rideshare study: fetch rides, count their prices and fit demand."""
