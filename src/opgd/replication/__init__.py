"""The replication: the library's first user. The rules in `workflow/rules/` call its functions."""
