"""One self-contained page. Every number on it comes from this run's files."""
