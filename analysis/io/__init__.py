"""Users’ files, the published data sets, and downloads."""
