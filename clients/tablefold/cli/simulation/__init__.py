"""`tablefold simulate`: from its flags to plans, and from findings to tables and charts."""
