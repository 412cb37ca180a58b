"""The lessons. Each draws its controls, and gives its picture and its way into the full tool."""
