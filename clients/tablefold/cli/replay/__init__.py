"""Looking into a match's past, from a server or from an exported file."""
