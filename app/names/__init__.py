"""Turns what someone typed into the person they meant."""
