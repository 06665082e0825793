"""The Python client. It needs only the contracts."""
