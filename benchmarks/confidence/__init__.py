"""Every confidence that the product states, as a simulation."""
