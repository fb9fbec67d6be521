"""The papers, a file for each idea. Each opens with the idea, its equations and its section."""
