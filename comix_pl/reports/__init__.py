"""Tables and plots about models."""
