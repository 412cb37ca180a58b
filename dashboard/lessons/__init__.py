"""The lessons. Each one declares its controls, its scene and its link to the full tool."""
