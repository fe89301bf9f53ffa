"""What all steps write: tables, figures, verdicts and intermediate arrays."""
