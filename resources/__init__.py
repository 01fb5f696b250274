"""Shipped files: trained weights, template knowledge bases, demo scenes and the icon."""
