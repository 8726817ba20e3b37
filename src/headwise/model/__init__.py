"""What training and inference share: the model folder, vocabularies and features."""
