"""Long work, cut into shards that are kept and may be shared out."""
