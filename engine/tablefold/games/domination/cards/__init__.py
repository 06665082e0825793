"""Cards as data (D5): their vocabulary, how a set is read and checked, and their rules text."""
