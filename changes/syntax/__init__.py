"""What tree-sitter says of one file's bytes. Nothing of it is imported until a file is parsed."""
