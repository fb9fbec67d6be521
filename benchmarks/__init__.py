"""Measurements that the docs report. They are not installed."""
