"""What a run learns from: treebanks, raw text, vocabularies and examples."""
