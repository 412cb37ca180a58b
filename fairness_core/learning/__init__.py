"""Features and models, shared by history windows, explanations and the training of fairer models."""
