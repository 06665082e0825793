"""The contracts: the .proto files, and the code generated from them."""
