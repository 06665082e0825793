"""What is stored: records, their hashes, the packing of messages, and the exported file."""
