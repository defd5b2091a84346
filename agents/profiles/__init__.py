"""Profiles: instructions, a model or route, tools and a mode under one name."""
