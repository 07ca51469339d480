"""Hydrological models: weather in, flow out."""
