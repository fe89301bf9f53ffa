"""The paper's figures, tables and claims, and the report."""
