"""The ports: gRPC and the web port, which both serve the same routes."""
