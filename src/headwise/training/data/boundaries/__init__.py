"""What the tokenizer and the sentence splitter learn from: gold text, raw text and variations."""
