"""The public Python names, which `coassign` exports."""
