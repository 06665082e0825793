"""The three services, free of any transport. The gRPC and web adapters both call these."""
