"""The computations behind the lessons. Each goes through the core that the full tools use."""
