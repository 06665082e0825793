"""Reading what people type and save, for `tablefold` and `python -m tablefold.testing`.

Nothing here is public.
"""
