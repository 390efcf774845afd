"""Say how one result differs from another, and keep the clusters' names with their samples."""
