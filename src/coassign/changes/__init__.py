"""Say how one result differs from another."""
